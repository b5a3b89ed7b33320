//! An offer from a stranger.

use rtc::peer_connection::sdp::RTCSessionDescription;
use tenon_types::{Error, Result, json};

const MOST_SECTIONS: usize = 4;

pub struct Offer {
    pub(super) description: RTCSessionDescription,
    pub(super) has_audio: bool,
}

impl Offer {
    /// Its candidates are left out: the host sends only to where a check has come from.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let refuse = |why: &str| Err(Error::invalid(format!("the offer {why}")));
        let text = String::from_utf8_lossy(json::without_bom(bytes));
        let lines = text.lines().map(str::trim);
        let lines =
            Vec::from_iter(lines.filter(|it| !it.is_empty() && !it.starts_with("a=candidate")));
        if lines.first() != Some(&"v=0") {
            return Err(Error::invalid("the offer is not SDP, which begins with `v=0`")
                .hint("send the description's `sdp` itself as the body"));
        }
        let count = |start: &str| lines.iter().filter(|line| line.starts_with(start)).count();
        if count("m=application ") != 1 {
            return refuse("needs one section for data channels");
        }
        if count("m=audio ") > 1 || count("m=") > MOST_SECTIONS {
            return refuse(&format!("may have {MOST_SECTIONS} sections, and one for audio"));
        }
        if count("a=ice-lite") > 0 {
            return refuse("is of an ICE lite agent, and so is the host");
        }
        let has_audio = count("m=audio ") == 1;
        let is_opus = |line: &&str| {
            line.starts_with("a=rtpmap:") && line.to_ascii_lowercase().contains(" opus/48000")
        };
        if has_audio && !lines.iter().any(is_opus) {
            return refuse("has audio with no Opus");
        }
        match RTCSessionDescription::offer(lines.join("\r\n") + "\r\n") {
            Ok(description) => Ok(Self { description, has_audio }),
            Err(cause) => refuse(&format!("is not valid SDP: {cause}")),
        }
    }

    pub fn has_audio(&self) -> bool {
        self.has_audio
    }
}

#[cfg(test)]
mod tests {
    use super::super::Connection;
    use super::*;

    fn answer(offer: &[u8]) -> Result<String> {
        let addresses = ["127.0.0.1:7878".parse().unwrap()];
        Ok(Connection::answer(&Offer::parse(offer)?, "name", &addresses)?.1)
    }

    #[test]
    fn line_ends_do_not_matter_and_a_damaged_offer_is_answered_or_refused() {
        let (offer, mut random) = (Connection::offer(true).unwrap().1, fastrand::Rng::with_seed(4));
        let plain = format!("\u{feff}{}", offer.replace("\r\n", "\n").trim_end());
        assert!(answer(plain.as_bytes()).unwrap().contains("127.0.0.1 7878 typ host"));
        for _ in 0..600 {
            let mut lines = Vec::from_iter(offer.lines().map(String::from));
            let [one, other] = [(); 2].map(|()| random.usize(..lines.len()));
            match random.u8(..4) {
                0 => drop(lines.remove(one)),
                1 => lines[one] = lines[other].clone(),
                2 => lines[one] = lines[one].chars().take(random.usize(..20)).collect(),
                _ => lines[one] = lines[one].replace(random.alphanumeric(), "é -1"),
            }
            if let Err(error) = answer(lines.join("\r\n").as_bytes()) {
                assert!(error.message.starts_with("the offer"), "{error}");
            }
        }
    }
}
