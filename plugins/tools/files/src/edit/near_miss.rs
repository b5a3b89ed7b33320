//! Tells a model why its passage was not found, so that its next try differs.

const LONGEST_QUOTE: usize = 2000;

pub(super) fn advice(text: &str, passage: &str) -> String {
    let wanted: Vec<&str> = passage.trim().lines().collect();
    // Where the most lines agree, white space aside, and how many they are.
    let mut best: Option<(usize, usize)> = None;
    let mut rest = text.lines();
    for start in 0.. {
        let pairs = rest.clone().zip(&wanted);
        let agreeing = pairs.take_while(|(line, wanted)| are_alike(line, wanted)).count();
        if agreeing > best.map_or(0, |(_, most)| most) {
            best = Some((start, agreeing));
        }
        if rest.next().is_none() {
            break;
        }
    }
    let quote = |start, count| {
        let lines: Vec<&str> = text.lines().skip(start).take(count).collect();
        lines.join("\n").chars().take(LONGEST_QUOTE).collect::<String>()
    };
    match best {
        Some((start, agreeing)) if agreeing == wanted.len() => format!(
            "the passage at line {} differs from it only in white space:\n{}",
            start + 1,
            quote(start, agreeing)
        ),
        Some((start, agreeing)) if text.lines().nth(start + agreeing).is_some() => format!(
            "its beginning is at line {}, but line {} reads:\n{}",
            start + 1,
            start + agreeing + 1,
            quote(start + agreeing, 1)
        ),
        _ => "read the file again, and copy the passage exactly, without line numbers".into(),
    }
}

fn are_alike(one: &str, other: &str) -> bool {
    one.split_whitespace().eq(other.split_whitespace())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_closest_passage_is_quoted() {
        let text = "fn a() {\n\tone();\n\ttwo();\n}\n";
        for (passage, expected) in [
            (
                "  one();\n  two();",
                "line 2 differs from it only in white space:\n\tone();\n\ttwo();",
            ),
            ("fn a() {\n\tone();\n\tthree();", "is at line 1, but line 3 reads:\n\ttwo();"),
            ("2\t\tone();", "without line numbers"),
        ] {
            assert!(advice(text, passage).ends_with(expected), "{}", advice(text, passage));
        }
    }
}
