//! The command line that all examples share.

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
