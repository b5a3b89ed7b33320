use serde_json::json;

use super::with_project;
use crate::harness::Host;

pub(crate) const PDF: &str = "%PDF-1.4
1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj
3 0 obj <</Type /Page /Parent 2 0 R /Contents 4 0 R /Resources <</Font <</F 5 0 R>>>>>> endobj
4 0 obj <</Length 24>> stream
BT /F 9 Tf (Hello) Tj ET
endstream endobj
5 0 obj <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>> endobj
trailer <</Root 1 0 R /Size 6>>
%%EOF";

fn with_documents() -> Host {
    let host = with_project("files", "");
    host.run("enable documents --mount . --allow-files read").ok();
    host
}

/// Makes `a.docx`.
fn write_docx(host: &Host, body: &str) {
    host.write("in/word/document.xml", format!("<document><body>{body}</body></document>"));
    host.call("files_zip", json!({"paths": ["in"], "base": "in", "to": "a.docx"})).result();
}

#[test]
fn each_format_is_known_by_its_content() {
    let host = with_documents();
    write_docx(&host, "<p><r><rPr><b/></rPr><t>Hello</t></r></p>");
    host.write("scan", PDF);
    host.write("page.txt", "<!DOCTYPE html><h1>Hello</h1>");
    host.write("export.xls", b"Sales\r\n\r\ntown;sum\r\nK\xf6ln;1,5\r\n");

    for (path, format, content) in [
        ("a.docx", "docx", "**Hello**"),
        ("scan", "pdf", "## Page 1\n\nHello"),
        ("page.txt", "html", "# Hello"),
        ("export.xls", "csv", "Sales\n\n| town | sum |\n| --- | --- |\n| Köln | 1,5 |"),
    ] {
        let read = host.call("documents_read", json!({"path": path})).result();
        assert_eq!((&read["format"], &read["content"]), (&json!(format), &json!(content)));
    }
}

#[test]
fn a_long_document_comes_in_pages() {
    let host = with_documents();
    host.write("a.csv", "a,b\n1,2\n");
    let first = host.call("documents_read", json!({"path": "a.csv", "limit": 26})).result();
    let arguments = json!({"path": "a.csv", "offset": first["next_offset"]});
    assert_eq!(host.call("documents_read", arguments).result()["content"], "| 1 | 2 |");
}

#[test]
fn an_archive_that_inflates_past_the_limit_is_refused() {
    let host = with_documents();
    write_docx(&host, &" ".repeat(33 << 20));
    host.call("documents_read", json!({"path": "a.docx"})).fails(422, &["inflates to over 32 MiB"]);
}
