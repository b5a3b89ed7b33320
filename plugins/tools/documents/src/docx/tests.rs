use serde_json::json;

use crate::samples::{document, markdown, refusal, zip};

const STYLES: &str = "<styles>
    <style styleId='Kop2'><name val='heading 2'/></style>
    <style styleId='Mine'><basedOn val='Kop2'/></style>
    <style styleId='Circle'><basedOn val='Circle'/></style>
    <style styleId='Strong'><rPr><b/></rPr></style>
</styles>";
const NUMBERING: &str = "<numbering>
    <abstractNum abstractNumId='0'>
        <lvl ilvl='0'><numFmt val='decimal'/><lvlText val='%1.'/></lvl>
        <lvl ilvl='1'><start val='4'/><numFmt val='lowerRoman'/><lvlText val='%1(%2)'/></lvl>
        <lvl ilvl='2'><numFmt val='bullet'/></lvl>
    </abstractNum>
    <num numId='1'><abstractNumId val='0'/></num>
    <num numId='2'>
        <abstractNumId val='0'/><lvlOverride ilvl='0'><startOverride val='1'/></lvlOverride>
    </num>
</numbering>";

/// `{text}` in `body` is short for a run of that text.
fn docx(body: &str) -> Vec<u8> {
    let body = body.replace('{', "<r><t>").replace('}', "</t></r>");
    zip(&[
        ("word/document.xml", &format!("<document><body>{body}</body></document>")),
        ("word/styles.xml", STYLES),
        ("word/numbering.xml", NUMBERING),
        ("word/footnotes.xml", "<n><footnote id='7'><p><r><t>Ibid.</t></r></p></footnote></n>"),
        ("word/_rels/document.xml.rels", "<r><Relationship Id='a' Target='https://a.test'/></r>"),
    ])
}

#[track_caller]
fn check(body: &str, expected: &str) {
    assert_eq!(markdown("a.docx", docx(body), json!({})), expected);
}

#[test]
fn styles_make_headings_and_text_does_not() {
    let styled = |style, text| format!("<p><pPr><pStyle val='{style}'/></pPr>{{{text}}}</p>");
    check(&(styled("Mine", "A") + &styled("Circle", "# B")), "## A\n\n\\# B");
}

#[test]
fn like_runs_share_their_marks() {
    check(
        "<p><r><rPr><b/></rPr><t>bo</t></r><r><rPr><rStyle val='Strong'/></rPr><t>ld </t></r>
         <r><rPr><i/><b val='0'/></rPr><t>it</t></r><r><rPr><vanish/></rPr><t>no</t></r></p>",
        "**bold** *it*",
    );
}

#[test]
fn lists_are_numbered_as_in_word() {
    let item = |(list, level)| {
        format!("<p><pPr><numPr><ilvl val='{level}'/><numId val='{list}'/></numPr></pPr>{{x}}</p>")
    };
    check(
        &[(1, 0), (1, 1), (1, 2), (1, 0), (1, 1), (2, 0), (0, 0)].map(item).concat(),
        "1. x\n    - 1(iv) x\n        - x\n2. x\n    - 2(iv) x\n1. x\n\nx",
    );
}

#[test]
fn merged_and_nested_cells_keep_the_columns_in_line() {
    check(
        "<tbl><tr><tc><tcPr><gridSpan val='2'/></tcPr><p>{a|b}</p></tc><tc><p>{c}</p></tc></tr>
         <tr><trPr><del/></trPr><tc><p>{gone}</p></tc></tr>
         <tr><tc><p>{d}</p><tbl><tr><tc><p>{e}</p></tc><tc><p>{f}</p></tc></tr></tbl></tc></tr></tbl>",
        "| a\\|b |  | c |\n| --- | --- | --- |\n| d<br>e · f |  |  |",
    );
}

#[test]
fn links_and_notes_lead_somewhere() {
    check(
        "<p><hyperlink id='a'>{one}</hyperlink>{ }<fldChar fldCharType='begin'/>
         <instrText>HYPERLINK \"mailto:a@b.test\"</instrText><fldChar fldCharType='separate'/>{two}
         <fldChar fldCharType='end'/><r><footnoteReference id='7'/></r></p>",
        "[one](https://a.test/) [two](mailto:a@b.test)[^1]\n\n[^1]: Ibid.",
    );
}

#[test]
fn a_text_box_is_read_once_and_an_equation_keeps_its_shape() {
    let text_box = "<drawing><txbxContent><p>{box}</p></txbxContent></drawing>";
    let half = "<f><num>{1}</num><den>{2}</den></f>";
    check(
        &format!("<p>{half}<Choice>{text_box}</Choice><Fallback>{text_box}</Fallback></p>"),
        "(1)/(2)\n\nbox",
    );
}

#[test]
fn tracked_changes_are_accepted_and_noted() {
    let read = document("a", docx("<p><del>{old}</del><ins>{new}</ins></p>"), json!({})).unwrap();
    assert_eq!(read.markdown(), "new");
    assert!(read.details.notes[0].contains("tracked changes"));
}

#[test]
fn damaged_deep_and_crowded_xml_is_refused() {
    for (body, cause) in [
        ("<p>".to_owned(), "XML is damaged"),
        ("<p>".repeat(100_000) + &"</p>".repeat(100_000), "nested over 128 deep"),
        ("<p/>".repeat(2_000_000), "tags and attributes"),
        ("<p/>x".repeat(600_000), "tags and attributes"),
    ] {
        assert!(refusal("a", docx(&body), json!({})).contains(cause), "{cause}");
    }
}
