use tenon_types::model::Segment;

pub(super) fn srt(segments: &[Segment]) -> String {
    segments
        .iter()
        .zip(1..)
        .map(|(segment, number)| format!("{number}\n{}", cue(segment, ',')))
        .collect()
}

pub(super) fn vtt(segments: &[Segment]) -> String {
    let as_text = |segment: &Segment| {
        let text = segment.text.replace('&', "&amp;").replace('<', "&lt;");
        cue(&Segment { text, ..segment.clone() }, '.')
    };
    ["WEBVTT\n\n".to_owned()].into_iter().chain(segments.iter().map(as_text)).collect()
}

/// An empty line or an arrow in the text would begin another cue.
fn cue(Segment { start, end, text }: &Segment, point: char) -> String {
    let [start, end] = [start, end].map(|seconds| {
        let ms = (seconds * 1000.0).round() as u64;
        format!(
            "{:02}:{:02}:{:02}{point}{:03}",
            ms / 3_600_000,
            ms / 60_000 % 60,
            ms / 1000 % 60,
            ms % 1000
        )
    });
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ").replace("-->", "→");
    format!("{start} --> {end}\n{text}\n\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_was_said_stays_within_its_cue() {
        let segments = [Segment { start: 1.5, end: 3661.0, text: " a\n\n<b> --> c".into() }];
        assert_eq!(srt(&segments), "1\n00:00:01,500 --> 01:01:01,000\na <b> → c\n\n");
        assert_eq!(vtt(&segments), "WEBVTT\n\n00:00:01.500 --> 01:01:01.000\na &lt;b> → c\n\n");
    }
}
