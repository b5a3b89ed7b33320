//! Folds a root's alternatives into one object, which accepts at least what they did.

use serde_json::{Value, json};

use super::Node;
use crate::json::Lenient;

/// References can form cycles, so only this many branches are followed.
const MOST_BRANCHES: usize = 256;
const BRANCHING: [&str; 4] = ["$ref", "allOf", "anyOf", "oneOf"];

#[derive(Default)]
struct Shape {
    /// The forms that each property can take.
    properties: Vec<(String, Vec<Value>)>,
    required: Vec<Value>,
}

pub(super) fn flatten(schema: Value) -> Value {
    let branches = BRANCHING.iter().any(|keyword| schema.get(keyword).is_some());
    let shape = branches.then(|| Shape::of(&schema, &schema, &mut { MOST_BRANCHES }));
    let mut root = if let Value::Object(root) = schema { root } else { Node::new() };
    if let Some(Shape { properties, required }) = shape {
        root.retain(|keyword, _| !BRANCHING.contains(&keyword.as_str()));
        let properties = properties.into_iter().map(|(name, forms)| match &forms[..] {
            [only] => (name, only.clone()),
            _ => (name, json!({ "anyOf": forms })),
        });
        root.insert("properties".into(), properties.collect());
        root.insert("required".into(), required.into());
    }
    root.insert("type".into(), "object".into());
    root.entry("properties").or_insert_with(|| json!({}));
    root.into()
}

impl Shape {
    fn of(schema: &Value, root: &Value, budget: &mut usize) -> Self {
        let mut shape = Self::default();
        let Some(left) = budget.checked_sub(1) else { return shape };
        *budget = left;
        for (name, form) in schema["properties"].as_object().into_iter().flatten() {
            shape.allow(name, form);
        }
        shape.require(schema["required"].list());

        let target = schema["$ref"].text().strip_prefix('#').and_then(|path| root.pointer(path));
        for branch in schema["allOf"].list().iter().chain(target) {
            let branch = Self::of(branch, root, budget);
            shape.allow_all(&branch);
            shape.require(&branch.required);
        }
        for keyword in ["anyOf", "oneOf"] {
            let branches: Vec<_> =
                schema[keyword].list().iter().map(|it| Self::of(it, root, budget)).collect();
            let mut shared = branches.first().map(|it| it.required.clone()).unwrap_or_default();
            for branch in &branches {
                shape.allow_all(branch);
                shared.retain(|name| branch.required.contains(name));
            }
            shape.require(&shared);
        }
        shape
    }

    fn allow_all(&mut self, other: &Self) {
        for (name, forms) in &other.properties {
            forms.iter().for_each(|form| self.allow(name, form));
        }
    }

    fn allow(&mut self, name: &str, form: &Value) {
        match self.properties.iter_mut().find(|(known, _)| known == name) {
            Some((_, forms)) if forms.contains(form) => {}
            Some((_, forms)) => forms.push(form.clone()),
            None => self.properties.push((name.into(), vec![form.clone()])),
        }
    }

    fn require(&mut self, names: &[Value]) {
        for name in names {
            if !self.required.contains(name) {
                self.required.push(name.clone());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn alternatives_at_the_root_fold_into_one_object() {
        let open = json!({"properties": {"do": {"const": "open"}, "path": {}}, "required": ["do", "path"]});
        let quit = json!({"properties": {"do": {"const": "quit"}}, "required": ["do"]});
        let flat =
            flatten(json!({"anyOf": [open, {"$ref": "#/$defs/quit"}], "$defs": {"quit": quit}}));
        let either = json!({"anyOf": [{"const": "open"}, {"const": "quit"}]});
        assert_eq!(flat["properties"], json!({"do": either, "path": {}}));
        assert_eq!((&flat["required"], &flat["type"]), (&json!(["do"]), &json!("object")));
        assert_eq!(flat.get("anyOf"), None);
    }

    #[test]
    fn a_cycle_of_references_ends() {
        let flat = flatten(json!({"allOf": [{"$ref": "#"}, {"$ref": "#"}], "required": ["a"]}));
        assert_eq!(flat, json!({"type": "object", "properties": {}, "required": ["a"]}));
    }
}
