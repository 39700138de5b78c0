//! Matrix Market files, with errors that name the line.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::common::{fields, numbered_lines, real};

const MAX_SIDE: u32 = 250_000_000;

#[derive(Debug, PartialEq)]
pub struct Matrix {
    pub rows: u32,
    pub columns: u32,
    /// The row and the column count from zero. Both halves of a symmetric matrix are here.
    pub entries: Vec<(u32, u32, f64)>,
}

struct Banner {
    is_dense: bool,
    has_values: bool,
    /// If half the matrix is stored, what takes a value to its mirror image.
    mirror: Option<f64>,
}

pub fn read(path: &Path) -> Result<Matrix> {
    parse(&std::fs::read_to_string(path)?)
}

fn parse_banner(line: &str) -> Result<Banner> {
    let line = line.to_lowercase();
    let words: Vec<&str> =
        line.split(|c: char| !c.is_alphabetic() && c != '-').filter(|word| !word.is_empty()).collect();
    let [_, "matrix", format @ ("coordinate" | "array"), field, symmetry] = words[..] else {
        bail!("the banner must be like `%%MatrixMarket matrix coordinate real general`");
    };
    ensure!(matches!(field, "real" | "double" | "integer" | "pattern"), "its values are {field}, not real");
    let mirror = match symmetry {
        "general" => None,
        "symmetric" | "hermitian" => Some(1.0),
        "skew-symmetric" => Some(-1.0),
        _ => bail!("`{symmetry}` is not general, symmetric or skew-symmetric"),
    };
    Ok(Banner { is_dense: format == "array", has_values: field != "pattern", mirror })
}

fn parse(text: &str) -> Result<Matrix> {
    let mut lines = numbered_lines(text);
    let banner = lines.by_ref().find(|(line, _)| line.to_lowercase().contains("%matrixmarket"));
    let Banner { is_dense, has_values, mirror } = parse_banner(banner.context("it has no %%MatrixMarket line")?.0)?;
    let mut lines = lines
        .map(|(line, number)| (fields(line.split('%').next().unwrap_or_default()), number))
        .filter(|(fields, _)| !fields.is_empty());

    let (sizes, number) = lines.next().context("it ends before the line with its size")?;
    let sizes: Vec<u32> = sizes.iter().map(|size| size.parse()).collect::<Result<_, _>>().unwrap_or_default();
    let (rows, columns, count) = match (&sizes[..], mirror) {
        (&[rows, columns, count], _) if !is_dense => (rows, columns, u64::from(count)),
        (&[rows, columns], None) if is_dense => (rows, columns, u64::from(rows) * u64::from(columns)),
        (&[rows, columns], Some(sign)) if is_dense => (
            rows,
            columns,
            (u64::from(rows) * u64::from(rows)).saturating_add_signed(sign as i64 * i64::from(rows)) / 2,
        ),
        _ => bail!("line {number} must hold the rows, the columns and, for coordinates, the number of entries"),
    };
    ensure!(rows.max(columns) <= MAX_SIDE, "it is {rows} by {columns}, and the limit is {MAX_SIDE} a side");
    ensure!(mirror.is_none() || rows == columns, "it is {rows} by {columns}, so it cannot be symmetric");

    let first_row = |column: u32| mirror.map_or(0, |sign| column + u32::from(sign < 0.0));
    let mut dense_places = (0..columns).flat_map(|column| (first_row(column)..rows).map(move |row| (row, column)));
    let index = |field: &str, len: u32| field.parse::<u32>().ok()?.checked_sub(1).filter(|index| *index < len);
    let mut entries = Vec::new();
    for (fields, number) in lines {
        ensure!((entries.len() as u64) < count, "line {number} comes after the {count} entries that it promises");
        let (place, value) = match fields[..] {
            [value] if is_dense => (dense_places.next(), real(value)),
            [row, column] if !is_dense && !has_values => (index(row, rows).zip(index(column, columns)), Some(1.0)),
            [row, column, value] if !is_dense && has_values => {
                (index(row, rows).zip(index(column, columns)), real(value))
            }
            _ => bail!("line {number} has {} fields, which is not what the banner says", fields.len()),
        };
        let (row, column) =
            place.with_context(|| format!("line {number} is outside rows 1 to {rows} and columns 1 to {columns}"))?;
        let value =
            value.with_context(|| format!("line {number}: `{}` is no finite number", fields[fields.len() - 1]))?;
        entries.push((row, column, value));
    }
    ensure!(entries.len() as u64 == count, "it promises {count} entries and holds {}", entries.len());

    if let Some(sign) = mirror {
        let images: Vec<_> = entries
            .iter()
            .filter(|entry| entry.0 != entry.1)
            .map(|&(row, column, value)| (column, row, sign * value))
            .collect();
        let above = images.iter().filter(|(row, column, _)| row < column).count();
        ensure!(above == 0 || above == images.len(), "it is symmetric, but has entries on both sides of the diagonal");
        entries.extend(images);
    }
    Ok(Matrix { rows, columns, entries })
}

#[cfg(test)]
mod tests {
    use super::parse;

    fn dense(text: &str) -> [[f64; 2]; 2] {
        let mut cells = [[0.0; 2]; 2];
        parse(text)
            .unwrap()
            .entries
            .iter()
            .for_each(|&(row, column, value)| cells[row as usize][column as usize] += value);
        cells
    }

    #[test]
    fn files_as_people_save_them_give_the_same_matrix() {
        for text in [
            "%%MatrixMarket matrix coordinate real general\n% note\n2 2 3\n1 1 1\n2 1 1.0\n1 2 .1e1",
            "\u{feff}Title\r\n%%MATRIXMARKET MATRIX COORDINATE PATTERN SYMMETRIC\r\n\r\n2\t2\t2\r\n1\t1\r\n\r\n2\t1\r\n",
            "%%MatrixMarket,matrix,coordinate,integer,symmetric\n2,2,2\n1,1,1\n1,2,1\n,,\n",
            "%%MatrixMarket matrix array real general\r2 2\r1\r1D0\r1\r0\r",
            "%%MatrixMarket matrix array real symmetric\n2 2\n1\n1\n0\n",
        ] {
            assert_eq!(dense(text), [[1.0, 1.0], [1.0, 0.0]], "{text}");
        }
        assert_eq!(dense("%%MatrixMarket matrix array real skew-symmetric\n2 2\n3"), [[0.0, -3.0], [3.0, 0.0]]);
    }

    #[test]
    fn a_bad_file_names_its_fault() {
        assert!(parse("2 2 0").unwrap_err().to_string().contains("no %%MatrixMarket line"));
        for (rest, fault) in [
            ("complex general\n1 1 0", "complex"),
            ("real general\n2 2\n", "line 2"),
            ("real general\n2 2 2\n1 1 1", "promises 2 entries and holds 1"),
            ("real general\n2 2 1\n1 1 1\n2 2 1", "line 4"),
            ("real general\n2 2 1\n1 1", "line 3 has 2 fields"),
            ("real general\n2 2 1\n0 1 1", "line 3 is outside"),
            ("real general\n2 2 1\n1 1 1,5", "`1,5`"),
            ("real general\n4000000000 1 0", "limit"),
            ("real symmetric\n2 3 0", "cannot be symmetric"),
            ("real symmetric\n2 2 2\n1 2 1\n2 1 1", "both sides"),
        ] {
            let error = parse(&format!("%%MatrixMarket matrix coordinate {rest}")).unwrap_err();
            assert!(error.to_string().contains(fault), "{rest}: {error}");
        }
    }
}
