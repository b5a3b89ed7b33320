//! Makes names that every model's API accepts, for tools and for their arguments.

use std::collections::{BTreeMap, BTreeSet};

/// Leaves room for a number within the 64 characters that those APIs allow.
const LONGEST_STEM: usize = 56;

/// The names that have been given out.
#[derive(Default)]
pub struct Names {
    taken: BTreeSet<String>,
    /// Saves counting from 2 each time, where thousands want one name.
    last_number: BTreeMap<String, usize>,
}

impl Names {
    /// The first of `wishes` that is free once it is tidied, or else the first with a number.
    pub fn claim(&mut self, wishes: &[&str]) -> String {
        let stems = || wishes.iter().map(|wish| tidy(wish)).filter(|stem| !stem.is_empty());
        if let Some(free) = stems().find(|stem| self.taken.insert(stem.clone())) {
            return free;
        }
        let stem = stems().next().unwrap_or_else(|| "unnamed".into());
        let number = self.last_number.entry(stem.clone()).or_insert(1);
        loop {
            *number += 1;
            let name = format!("{stem}_{number}");
            if self.taken.insert(name.clone()) {
                return name;
            }
        }
    }
}

fn tidy(wish: &str) -> String {
    let words = wish.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-');
    let mut stem = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
    stem.truncate(LONGEST_STEM);
    stem
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_as_close_to_the_wish_as_it_can() {
        let mut names = Names::default();
        assert_eq!(names.claim(&["repos/list-all"]), "repos_list-all");
        assert_eq!(names.claim(&["一覧", "get /pets/{id}"]), "get_pets_id");
        assert_eq!(names.claim(&["repos.list-all", "get /repos"]), "get_repos");
        assert_eq!(names.claim(&["get pets id"]), "get_pets_id_2");
    }

    #[test]
    fn any_wishes_give_valid_names_that_differ() {
        let (mut random, mut names) = (fastrand::Rng::with_seed(1), Names::default());
        let (mut given, pieces) = (BTreeSet::new(), ["a", "_2", "/", "é", &"long".repeat(15)]);
        for _ in 0..2000 {
            let wish: String = (0..random.usize(..4)).map(|_| pieces[random.usize(..5)]).collect();
            let name = names.claim(&[&wish]);
            assert!((1..=64).contains(&name.len()), "{name}");
            assert!(name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'), "{name}");
            assert!(given.insert(name));
        }
    }
}
