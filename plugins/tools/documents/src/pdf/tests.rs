use lopdf::{EncryptionState, EncryptionVersion, Object, Permissions, Stream, dictionary};
use serde_json::json;

use crate::MIB;
use crate::samples::{document, markdown, refusal};

/// Its pages can use the fonts `/Plain` (Courier) and `/Nameless`, and the forms `/Stamp` and `/Loop`.
fn pdf(contents: &[&str]) -> lopdf::Document {
    let mut pdf = lopdf::Document::with_version("1.5");
    let mut form = |content: &str| {
        pdf.add_object(Stream::new(dictionary! {"Subtype" => "Form"}, content.into()))
    };
    let forms = dictionary! {"Stamp" => form("BT (stamp) Tj ET"), "Loop" => form("/Loop Do")};
    let fonts = dictionary! {
        "Plain" => dictionary! {"Type" => "Font", "BaseFont" => "Courier"},
        "Nameless" => dictionary! {
            "Type" => "Font", "Encoding" => "Identity-H", "DescendantFonts" => vec![dictionary! {}.into()],
        },
    };
    let tree = pdf.new_object_id();
    let mut page = |content: &&str| -> Object {
        let content =
            pdf.add_object(Stream::new(dictionary! {}, format!("/Plain 10 Tf {content}").into()));
        pdf.add_object(dictionary! {"Type" => "Page", "Parent" => tree, "Contents" => content})
            .into()
    };
    let kids: Vec<Object> = contents.iter().map(&mut page).collect();
    let resources = dictionary! {"Font" => fonts, "XObject" => forms};
    pdf.set_object(tree, dictionary! {"Type" => "Pages", "Kids" => kids, "Resources" => resources});
    let catalog = pdf.add_object(dictionary! {"Type" => "Catalog", "Pages" => tree});
    pdf.trailer.set("Root", catalog);
    pdf.trailer.set("ID", vec![Object::string_literal("id"); 2]);
    pdf.compress();
    pdf
}

fn saved(mut pdf: lopdf::Document) -> Vec<u8> {
    let mut bytes = Vec::new();
    pdf.save_to(&mut bytes).unwrap();
    bytes
}

#[test]
fn positions_make_words_lines_and_paragraphs() {
    for (content, text) in [
        ("BT [(ke) 40 (rn) -300 (gap)] TJ ET", "kern gap"),
        ("BT (a) Tj 6 0 Td (b) Tj 12 0 Td (c) Tj ET", "ab c"),
        ("BT 12 TL (a) Tj (# b) ' 0 -30 Td (c) Tj ET", "a\n\\# b\n\nc"),
        ("0 1 -1 0 0 0 cm BT (up right) Tj 0 -12 Td (b) Tj ET", "up right\nb"),
        ("BT 3 Tc (wide text) Tj ET", "wide text"),
        ("q 1 0 0 1 0 12 cm /Stamp Do Q BT (below) Tj ET", "stamp\nbelow"),
    ] {
        assert_eq!(
            markdown("a", saved(pdf(&[content])), json!({})),
            format!("## Page 1\n\n{text}")
        );
    }
}

#[test]
fn chosen_pages_are_read_and_unreadable_ones_are_named() {
    let bytes = saved(pdf(&["(one) Tj", "", "", "/Nameless 9 Tf (AB) Tj"]));
    let read = document("a", bytes, json!({"pages": "2-"})).unwrap();
    assert_eq!(read.markdown(), "## Page 2\n\n## Page 3\n\n## Page 4\n\n\u{fffd}");
    let notes = read.details.notes;
    assert!(notes[0].ends_with("OCR: 2-3.") && notes[1].ends_with(": 4."), "{notes:?}");
}

#[test]
fn an_encrypted_pdf_needs_its_password() {
    let mut pdf = pdf(&["(secret) Tj"]);
    let version = EncryptionVersion::V2 {
        document: &pdf,
        owner_password: "owner",
        user_password: "user",
        key_length: 128,
        permissions: Permissions::all(),
    };
    let state = EncryptionState::try_from(version).unwrap();
    pdf.encrypt(&state).unwrap();
    let bytes = saved(pdf);
    assert_eq!(refusal("a", &bytes, json!({})), "it is encrypted; give its `password`");
    assert!(refusal("a", &bytes, json!({"password": "x"})).contains("does not open it"));
    assert!(markdown("a", &bytes, json!({"password": "user"})).ends_with("secret"));
}

#[test]
fn what_would_not_end_is_refused() {
    assert!(refusal("a", saved(pdf(&["/Loop Do"])), json!({})).contains("nested over 16 deep"));
    let bomb = saved(pdf(&[&" ".repeat(17 * MIB)]));
    assert!(refusal("a", bomb, json!({})).contains("inflates to over 16 MiB"));
}

#[test]
fn damage_anywhere_gives_text_or_a_reason() {
    let mut random = fastrand::Rng::with_seed(5);
    let sound = saved(pdf(&["BT (a) Tj /Stamp Do /Nameless 9 Tf [(AB) 5] TJ ET"]));
    for _ in 0..2000 {
        let mut bytes = sound.clone();
        bytes[random.usize(5..sound.len())] = random.u8(..);
        match document("a", bytes, json!({})) {
            Ok(read) => assert!(read.markdown().starts_with("## Page 1")),
            Err(error) => assert!(format!("{error:#}").contains("damaged"), "{error:#}"),
        }
    }
}
