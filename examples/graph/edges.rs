//! Edges, from a list in a file or at random.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use crate::common::{fields, numbered_lines};

pub fn read(path: &Path) -> Result<Vec<[u32; 2]>> {
    parse(&std::fs::read_to_string(path)?)
}

/// NumPy and spreadsheets write whole numbers as `7.0` or `7e+00`.
fn id(field: &str) -> Option<u32> {
    field.parse::<f64>().ok().filter(|number| f64::from(*number as u32) == *number).map(|number| number as u32)
}

/// Two ids on each line. Further columns, such as weights, are passed over, and so are titles above the first edge.
fn parse(text: &str) -> Result<Vec<[u32; 2]>> {
    ensure!(!text.to_lowercase().contains("%%matrixmarket"), "it is a Matrix Market file, not an edge list");
    let mut edges = Vec::new();
    for (line, number) in numbered_lines(text) {
        let fields = fields(line.split('%').next().unwrap_or_default());
        let is_title = edges.is_empty() && fields.iter().take(2).all(|field| field.parse::<f64>().is_err());
        match fields.iter().take(2).map(|field| id(field)).collect::<Vec<_>>()[..] {
            [Some(tail), Some(head)] => edges.push([tail, head]),
            [] => {}
            _ if is_title => {}
            _ => bail!("line {number} does not start with two ids from 0 to {}: `{}`", u32::MAX, line.trim()),
        }
    }
    ensure!(!edges.is_empty(), "no line holds an edge, which is two whole numbers");
    Ok(edges)
}

/// Low ids are far more likely than high ones.
pub fn skewed() -> Vec<[u32; 2]> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..200_000).map(|_| [3, 1].map(|power| (random.f64().powi(power) * 50_000.0) as u32)).collect()
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn files_as_people_save_them_give_the_same_edges() {
        for text in [
            "# Nodes: 3 Edges: 2\n7 0\n0 4294967295",
            "\u{feff}source,target\r\n7,0\r\n,\r\n0,4294967295\r\n",
            "My graph of 2020\n\n\"7\";\"0\";0,5\n0;4294967295;1,5 # heavy\n",
            "# mixed line ends\r7.0 0e+00\r\n0 4294967295\n",
            "% sym unweighted\r7\t0\r0\t4294967295\r",
        ] {
            assert_eq!(parse(text).unwrap(), [[7, 0], [0, u32::MAX]], "{text}");
        }
    }

    #[test]
    fn a_bad_file_names_its_fault() {
        for (text, fault) in [
            ("# nothing\n", "no line holds an edge"),
            ("1 2\n3\n", "line 2"),
            ("-1 2\n", "line 1"),
            ("1 4294967296\n", "line 1"),
            ("1 2\nann bob\n", "line 2"),
            ("%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 2", "Matrix Market"),
        ] {
            assert!(parse(text).unwrap_err().to_string().contains(fault), "{text}: {:?}", parse(text));
        }
    }
}
