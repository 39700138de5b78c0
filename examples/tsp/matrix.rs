//! A matrix of distances, from a file or made up.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use crate::common::{fields, numbered_lines};

pub struct Matrix {
    pub cities: usize,
    /// Row by row.
    distances: Vec<f64>,
}

/// A line of the file that holds numbers.
struct Line {
    number: usize,
    values: Vec<f64>,
}

/// The lines of numbers, without titles above them, `#` comments, a name at the start of each, or a closing `EOF`.
fn lines_of_numbers(text: &str) -> Result<Vec<Line>> {
    let mut lines = Vec::new();
    for (line, number) in numbered_lines(text) {
        let words = fields(line);
        let name = words.iter().take_while(|word| word.starts_with(char::is_alphabetic)).count();
        let values: Result<Vec<f64>, _> = words[name..].iter().map(|word| word.parse().map_err(|_| word)).collect();
        match values {
            _ if words.is_empty() || line.trim().eq_ignore_ascii_case("eof") => {}
            // A title may end in a number, as in `DIMENSION: 17`.
            Ok(values) if values.len() > usize::from(name > 0) => lines.push(Line { number, values }),
            _ if lines.is_empty() && (name > 0 || !line.contains(|c: char| c.is_ascii_digit())) => {}
            Ok(_) => bail!("line {number} is not a row of distances"),
            Err(word) => bail!("line {number}: `{word}` is not a whole distance"),
        }
    }
    Ok(lines)
}

impl Matrix {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&std::fs::read_to_string(path)?)
    }

    /// Rows may be wrapped, and the number of cities may stand on a line above them.
    fn parse(text: &str) -> Result<Self> {
        let mut lines = lines_of_numbers(text)?;
        let count = |lines: &[Line]| lines.iter().map(|line| line.values.len()).sum::<usize>();
        if let [first, rest @ ..] = &lines[..]
            && matches!(first.values[..], [cities] if cities > 0.0 && cities * cities == count(rest) as f64)
        {
            lines.remove(0);
        }
        ensure!(!lines.is_empty(), "it holds no distances");
        let (total, width) = (count(&lines), lines[0].values.len());
        let (cities, mut position) = (total.isqrt(), 0);
        // Lines of one length hold a square however they are cut. Otherwise each row must start a line.
        let odd_line = lines.iter().find(|line| line.values.len() != width);
        let is_evenly_cut = width > 1 && lines[..lines.len() - 1].iter().all(|line| line.values.len() == width);
        let rows_start_lines = lines.iter().all(|line| {
            position += line.values.len();
            (position - 1) / cities == (position - line.values.len()) / cities
        });
        if cities * cities != total || !(is_evenly_cut || rows_start_lines) {
            match odd_line {
                Some(Line { number, values }) => {
                    bail!(
                        "it is no square matrix: line {number} has {} numbers, and line {} has {width}",
                        values.len(),
                        lines[0].number
                    )
                }
                None => bail!("it is no square matrix: it has {} rows of {width} numbers", lines.len()),
            }
        }
        Ok(Self { cities, distances: lines.into_iter().flat_map(|line| line.values).collect() })
    }

    pub fn scattered(cities: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        let places: Vec<[f64; 2]> = (0..cities).map(|_| [(); 2].map(|()| random.f64() * 1000.0)).collect();
        let distances = places.iter().flat_map(|[x, y]| places.iter().map(move |[u, v]| (x - u).hypot(y - v).round()));
        Self { cities, distances: distances.collect() }
    }

    /// The matrix of the first `cities`. The diagonal, where files put anything, becomes zero.
    pub fn first(&self, cities: usize) -> Result<Vec<u32>> {
        ensure!(cities <= self.cities, "the file has only {} cities, not {cities}", self.cities);
        let longest = (u32::MAX - 1) / cities as u32;
        let distance = |(from, to): (usize, usize)| {
            let distance = if from == to { 0.0 } else { self.distances[from * self.cities + to] };
            ensure!(
                distance.fract() == 0.0 && (0.0..=longest.into()).contains(&distance),
                "row {}, column {}: {distance} is not a whole distance from 0 to {longest}",
                from + 1,
                to + 1
            );
            Ok(distance as u32)
        };
        (0..cities).flat_map(|from| (0..cities).map(move |to| (from, to))).map(distance).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::Matrix;

    fn read(text: &str) -> Result<Vec<u32>, String> {
        Matrix::parse(text).and_then(|matrix| matrix.first(3)).map_err(|error| error.to_string())
    }

    #[test]
    fn files_as_people_save_them_give_one_matrix() {
        for text in [
            "0 1 2\n3 0 4\n5 6 0",
            "\u{feff}0,1,2\r\n\r\n3,0,4\r\n5,6,0\r\n,,\r\n",
            "Three towns\n3\n0;1;2\n3;0;4\n5;6;0",
            "NAME: t3\nDIMENSION: 3\nEDGE_WEIGHT_SECTION\n9999 1\n2\n3 9999\n4\n5 6\n9999\nEOF\n",
            "\tA\tNew B\tC\nA\t0\t1\t2\nNew B\t3\t0\t4\nC\t5\t6\t0",
            "# km\n0 1 2 3 0 4 5 6 0",
            "\"0\",\"1.0\",\"2e0\"\n3,-1,4\n5,6,0",
        ] {
            assert_eq!(read(text), Ok(vec![0, 1, 2, 3, 0, 4, 5, 6, 0]), "{text}");
        }
    }

    #[test]
    fn a_bad_file_names_its_fault() {
        for (text, fault) in [
            ("", "no distances"),
            ("0 1 2\n3 0\n5 6 0 7", "line 2 has 2 numbers"),
            ("0 1 2\n3 0 4", "2 rows of 3"),
            ("0 1 2\n3 x 4\n5 6 0", "line 2: `x`"),
            ("0;1,5;2\n3;0;4\n5;6;0", "line 1: `1,5`"),
            ("0 1.5 2\n3 0 4\n5 6 0", "row 1, column 2: 1.5"),
            ("0 1 2\n3 0 -4\n5 6 0", "row 2, column 3: -4"),
            ("0 1 2\n3 0 4\n5 4000000000 0", "row 3, column 2"),
            ("0 1\n1 0", "only 2 cities"),
        ] {
            assert!(read(text).unwrap_err().contains(fault), "{text}: {:?}", read(text));
        }
    }
}
