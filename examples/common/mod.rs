//! What the examples share: the command line, and the plainest parts of reading and reporting.
#![allow(dead_code, reason = "each example uses a part")]

use std::process::ExitCode;

/// Runs an example. A bad argument or a failure is one line on standard error.
pub fn main<Arguments: clap::Parser>(example: fn(Arguments) -> anyhow::Result<()>) -> ExitCode {
    let message = match Arguments::try_parse() {
        Ok(arguments) => match example(arguments) {
            Ok(()) => return ExitCode::SUCCESS,
            Err(error) => format!("error: {error:#}"),
        },
        Err(help) if !help.use_stderr() => help.exit(),
        Err(error) => {
            error.to_string().lines().take_while(|line| !line.is_empty()).map(str::trim).collect::<Vec<_>>().join(" ")
        }
    };
    eprintln!("{message}");
    ExitCode::FAILURE
}

/// The lines of a text file, each with its number.
pub fn numbered_lines(text: &str) -> impl Iterator<Item = (&str, usize)> + Clone {
    text.trim_start_matches('\u{feff}').split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r')).zip(1..)
}

/// The words of a line before any `#`, between spaces and the separator that the line uses.
pub fn fields(line: &str) -> Vec<&str> {
    let line = line.split('#').next().unwrap_or_default();
    // A comma inside a word, on a line that spaces split too, is a decimal comma.
    let is_split_by_commas =
        !line.trim().contains(' ') || line.contains(", ") || line.contains('"') || line.ends_with(',');
    let separator =
        [';', '\t', '|'].into_iter().find(|&separator| line.contains(separator)).or(is_split_by_commas.then_some(','));
    let words = line.split(|c: char| c.is_whitespace() || Some(c) == separator);
    words.map(|word| word.trim_matches('"')).filter(|word| !word.is_empty()).collect()
}

/// A finite number. Fortran writes exponents with a D.
pub fn real(field: &str) -> Option<f64> {
    field.replace(['D', 'd'], "e").parse().ok().filter(|number: &f64| number.is_finite())
}

/// The sum of `(k + 1) * values[k]`, modulo 2^32, which pins their order.
pub fn checksum(values: &[u32]) -> u32 {
    values.iter().zip(1u32..).fold(0, |sum, (value, k)| sum.wrapping_add(value.wrapping_mul(k)))
}
