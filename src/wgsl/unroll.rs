//! Writes out the library's short loops, turn by turn.
//!
//! Drivers do not reliably unroll, and an array indexed by a loop counter leaves the registers.

use super::tokens::tokens;

/// Ends the first line of a loop of the form `for (var k = 0u; k < CONSTANT; k++) {`.
const MARKER: &str = "// unrolled";

/// `text` with each marked loop replaced by one block for each turn.
pub(super) fn unroll(text: &str, constants: &[(&str, u32)]) -> String {
    let Some(marker) = text.find(MARKER) else {
        return text.into();
    };
    let start = text[..marker].rfind("for (").expect("a marker follows a loop's head");
    let head: Vec<_> = tokens(&text[start..marker]).map(|token| token.text).collect();
    let ["for", "(", "var", counter, "=", "0u", ";", _, "<", bound, ..] = head[..] else {
        unreachable!("an unrolled loop counts from zero to a constant");
    };
    let (_, turns) = constants.iter().find(|(name, _)| *name == bound).expect("the bound is a constant of the plan");

    let inside = &text[marker + MARKER.len()..];
    let mut depth = 1;
    let close = tokens(inside).find(|token| {
        depth += token.nesting();
        depth == 0
    });
    let close = close.expect("the loop has an end");
    let body = unroll(&inside[..close.start], constants);

    let mut unrolled = text[..start].to_owned();
    for turn in 0..*turns {
        unrolled += &format!("{{ const {counter} = {turn}u;{body}}}");
    }
    unrolled + &unroll(&inside[close.end()..], constants)
}

#[cfg(test)]
mod tests {
    #[test]
    fn nested_loops_multiply() {
        let text = "a for (var r = 0u; r < R; r++) { // unrolled
            for (var k = 0u; k < K; k++) { // unrolled
                if x { f(); } } } b";
        let unrolled = super::unroll(text, &[("R", 2), ("K", 3)]);
        assert_eq!(unrolled.matches("if x { f(); }").count(), 6);
        assert_eq!(unrolled.matches("const r = 1u;").count(), 1);
        assert!(unrolled.starts_with("a {") && unrolled.ends_with("} b") && !unrolled.contains("for"));
    }
}
