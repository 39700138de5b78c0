//! Positions of atoms, from an XYZ file or on a lattice.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::common::{fields, numbered_lines, real};

const MAX_ATOMS: usize = 20_000_000;

pub fn read(path: &Path) -> Result<Vec<[f64; 3]>> {
    parse(&std::fs::read_to_string(path)?)
}

/// An element, three coordinates and whatever follows them, or the coordinates alone.
fn position(line: &str) -> Option<[f64; 3]> {
    let fields = fields(line);
    let coordinates = if fields.len() == 3 { &fields[..] } else { fields.get(1..4)? };
    coordinates.iter().copied().map(real).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// The number of atoms, a comment line that may be missing, and a line for each atom.
fn parse(text: &str) -> Result<Vec<[f64; 3]>> {
    let mut lines = numbered_lines(text);
    let count = lines.by_ref().find_map(|(line, _)| match fields(line)[..] {
        [count] => count.parse::<usize>().ok(),
        _ => None,
    });
    let count = count.context("no line holds the number of atoms, with which an XYZ file starts")?;
    ensure!(count <= MAX_ATOMS, "it has {count} atoms, and the limit is {MAX_ATOMS}");

    let filled: Vec<(&str, usize)> = lines.clone().filter(|(line, _)| !fields(line).is_empty()).collect();
    let has_blank_comment = lines.next().is_none_or(|(line, _)| fields(line).is_empty());
    // A comment may hold three numbers too, as `cell 8 8 8` does, but not after an element's symbol.
    let starts_with_atom = filled.first().is_none_or(|(line, _)| {
        position(line).is_some() && matches!(fields(line)[..], [symbol, _, _, _, ..] if symbol.len() <= 2)
    });
    let has_comment = match has_blank_comment {
        true => filled.len() == count + 1 && !starts_with_atom,
        false => filled.len() != count || !starts_with_atom,
    };
    let mut atoms = Vec::new();
    for &(line, number) in &filled[has_comment.into()..] {
        match position(line) {
            _ if atoms.len() == count => {
                bail!("line {number} comes after the {count} atoms that it promises. Give one frame")
            }
            Some(position) => atoms.push(position),
            None => bail!("line {number} is not an element and three coordinates: `{}`", line.trim()),
        }
    }
    ensure!(atoms.len() == count, "it promises {count} atoms and holds {}", atoms.len());
    Ok(atoms)
}

/// A cubic lattice of about the spacing at which atoms rest, with each atom a little off its place.
pub fn shaken_lattice(side: f64) -> Result<Vec<[f64; 3]>> {
    let across = (side / 1.1).floor().max(1.0);
    ensure!(across.powi(3) <= MAX_ATOMS as f64, "a box of {side} holds more than the limit of {MAX_ATOMS} atoms");
    let (mut random, across) = (fastrand::Rng::with_seed(1), across as usize);
    let cells = (0..across.pow(3)).map(|atom| [atom % across, atom / across % across, atom / across / across]);
    Ok(cells.map(|cell| cell.map(|at| (at as f64 + 0.1 * random.f64()) * side / across as f64)).collect())
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn files_as_people_save_them_give_the_same_atoms() {
        for text in [
            "2\ncell: 8 8 8\nH 1 2 3\nHe -4 0.5 6",
            "2\n8 8 8\nH 1 2 3\nHe -4 0.5 6",
            "\u{feff}2\r\n\r\nH\t1\t2\t3\r\n\r\nHe\t-4\t5D-1\t6\r\n\r\n",
            "Two atoms\n2,,,\nargon,,,\n18,1,2,3,0.1\n18,-4,.5,6,0.1\n",
            "2\rargon\rH 1 2 3\rHe -4 0.5 6\r",
            "2\nH 1 2 3\nHe -4 0.5 6",
            "2\n\n1 2 3\n-4 0.5 6",
            "2\n\ncell: 8 8 8\n\nH 1 2 3\n\nHe -4 0.5 6",
        ] {
            assert_eq!(parse(text).unwrap(), [[1.0, 2.0, 3.0], [-4.0, 0.5, 6.0]], "{text}");
        }
    }

    #[test]
    fn a_bad_file_names_its_fault() {
        for (text, fault) in [
            ("", "number of atoms"),
            ("2\ncell: 8 8 8\nH 1 2 3", "promises 2 atoms and holds 1"),
            ("1\n\nH 1 2 3\n1\n\nH 1 2 3", "line 4"),
            ("1\n\nH 1 nan 3\n", "line 3"),
            ("2\nx\nH 1,5 2 3\nH 1 2 3", "line 3"),
            ("99999999999\n", "limit"),
        ] {
            assert!(parse(text).unwrap_err().to_string().contains(fault), "{text}: {:?}", parse(text));
        }
    }
}
