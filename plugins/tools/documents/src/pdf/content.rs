//! Follows the instructions of a page far enough to know where each glyph goes.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ptr;
use std::rc::Rc;

use lopdf::content::{Content, Operation};
use lopdf::{Dictionary, Document, Object, ObjectId};
use tenon_plugin::{Result, ensure};

use super::font::Font;
use super::layout::{Layout, Matrix};
use super::objects::{LARGEST_STREAM, elements, explain, number};
use super::state::State;
use crate::MIB;
use crate::document::check_length;

/// Of instructions in one call. A form counts each time that it is drawn.
const MOST_CONTENT: usize = 64 * MIB;
/// What drawing a form counts at least, so that many empty ones cannot take the call's time.
const COST_OF_A_FORM: usize = 256;
/// In ems. Some writers use wider character spacing in place of a space.
const WIDEST_TRACKING: f32 = 0.2;
const DEEPEST_FORM: usize = 16;
const MOST_SAVED_STATES: usize = 1024;

pub(super) struct Interpreter<'a> {
    pdf: &'a Document,
    /// By address, since a font that is written in place has no id.
    fonts: HashMap<*const Dictionary, Rc<Font<'a>>>,
    content_read: usize,
    layout: Layout,
}

impl<'a> Interpreter<'a> {
    pub(super) fn new(pdf: &'a Document) -> Self {
        Self { pdf, fonts: HashMap::new(), content_read: 0, layout: Layout::default() }
    }

    pub(super) fn text_of(&mut self, page: ObjectId) -> Result<String> {
        let content =
            self.pdf.get_page_content_with_limit(page, LARGEST_STREAM).map_err(explain)?;
        let (own, shared) = self.pdf.get_page_resources(page).map_err(explain)?;
        let shared = shared.into_iter().rev().filter_map(|id| self.pdf.get_dictionary(id).ok());
        self.run(&content, State::new(shared.chain(own).collect()), 0)?;
        Ok(std::mem::take(&mut self.layout).text)
    }

    fn run(&mut self, content: &[u8], mut state: State<'a>, depth: usize) -> Result<()> {
        self.content_read += content.len().max(COST_OF_A_FORM);
        ensure!(
            self.content_read <= MOST_CONTENT,
            "the pages so far inflate to over {} MiB; choose fewer with `pages`",
            MOST_CONTENT / MIB
        );
        let mut saved = Vec::new();
        for operation in Content::decode_iter(content) {
            let Operation { operator, operands } = operation.map_err(explain)?;
            match (operator.as_str(), &operands[..]) {
                ("q", _) if saved.len() < MOST_SAVED_STATES => saved.push(state.clone()),
                ("Q", _) => state = saved.pop().unwrap_or(state),
                ("Tf", [Object::Name(name), size]) => {
                    state.font = self.font(&state, name)?;
                    state.size = number(size).unwrap_or(state.size);
                }
                ("Tj", text) => self.show(text, &mut state)?,
                ("TJ", [Object::Array(pieces)]) => self.show(pieces, &mut state)?,
                ("'" | "\"", [spacings @ .., text]) => {
                    state.apply(&operator, spacings);
                    self.show(std::slice::from_ref(text), &mut state)?;
                }
                ("Do", [Object::Name(name)]) => self.draw_form(name, &state, depth)?,
                _ => state.apply(&operator, &operands),
            }
        }
        Ok(())
    }

    /// `pieces` are strings, and steps back between them in thousandths of an em.
    fn show(&mut self, pieces: &[Object], state: &mut State<'a>) -> Result<()> {
        let Some(font) = state.font.clone() else { return Ok(()) };
        let scale = Matrix([state.size * state.stretch, 0.0, 0.0, state.size, 0.0, 0.0]);
        for piece in pieces {
            state.advance(-number(piece).unwrap_or(0.0) / 1000.0 * state.size);
            for glyph in font.glyphs(piece.as_str().unwrap_or_default()) {
                let word_spacing = if glyph.is_space { state.word_spacing } else { 0.0 };
                // Letters that are spaced out still make one word.
                let width = glyph.width
                    + (state.character_spacing / state.size).clamp(0.0, WIDEST_TRACKING);
                self.layout.add(&glyph.text, scale.then(state.pen).then(state.to_page), width);
                state.advance(glyph.width * state.size + state.character_spacing + word_spacing);
                check_length(self.layout.text.len())?;
            }
        }
        Ok(())
    }

    fn draw_form(&mut self, name: &[u8], outer: &State<'a>, depth: usize) -> Result<()> {
        let stream =
            self.resource(outer, b"XObject", name).and_then(|found| found.as_stream().ok());
        let is_form = |kind: &Object| kind.as_name().is_ok_and(|kind| kind == b"Form");
        let Some(form) = stream.filter(|found| found.dict.get(b"Subtype").is_ok_and(is_form))
        else {
            return Ok(());
        };
        ensure!(depth < DEEPEST_FORM, "its drawings are nested over {DEEPEST_FORM} deep");
        let mut state = outer.clone();
        let own = self.pdf.get_dict_in_dict(&form.dict, b"Resources").ok();
        state.resources = outer.resources.iter().copied().chain(own).collect();
        state.apply("cm", elements(self.pdf, form.dict.get_deref(b"Matrix", self.pdf).ok()));
        self.run(
            &form.get_plain_content_with_limit(LARGEST_STREAM).map_err(explain)?,
            state,
            depth + 1,
        )
    }

    fn font(&mut self, state: &State<'a>, name: &[u8]) -> Result<Option<Rc<Font<'a>>>> {
        let Some(Object::Dictionary(font)) = self.resource(state, b"Font", name) else {
            return Ok(None);
        };
        let address = ptr::from_ref(font);
        if let Entry::Vacant(entry) = self.fonts.entry(address) {
            entry.insert(Rc::new(Font::new(self.pdf, font)?));
        }
        Ok(self.fonts.get(&address).cloned())
    }

    fn resource(&self, state: &State<'a>, kind: &[u8], name: &[u8]) -> Option<&'a Object> {
        state.resources.iter().rev().find_map(|resources| {
            self.pdf.get_dict_in_dict(resources, kind).ok()?.get_deref(name, self.pdf).ok()
        })
    }
}
