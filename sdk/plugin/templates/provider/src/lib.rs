use serde_json::{Value, json};
use tenon_plugin_provider::chat::{Content, Finish, Format, Message, Reply, Request, Role};
use tenon_plugin_provider::json::{self, Lenient};
use tenon_plugin_provider::{
    Answer, Chat, Decoder, Ending, Endpoint, Failure, Flow, Post, Result, Sink, Usage,
};

pub struct Provider;

tenon_plugin_provider::export_chat!(Provider);

impl Chat for Provider {
    fn chat(endpoint: Endpoint, request: Request, sink: &Sink) -> Result<Reply> {
        // The keys that an operator may set for a model.
        endpoint.options(&[])?;
        if !request.tools.is_empty() || request.format != Format::Text {
            return Err(Failure::bad_request("this provider has no tools or structured output"));
        }
        let mut options = json!({});
        options.set("num_predict", request.max_output_tokens);
        options.set("temperature", request.temperature);
        options.set("top_p", request.top_p);
        options.set("stop", json::filled(request.stop));
        let mut body =
            json!({"model": endpoint.model, "stream": request.streamed, "options": options});
        body.set("messages", request.messages.iter().map(message).collect::<Result<Value>>()?);

        // The key is a placeholder, which the host replaces on the way out.
        let post = Post::to(&endpoint, "/api/chat").bearer(endpoint.key.as_deref());
        post.json(&body)?.decode(&mut Lines::default(), request.streamed, sink)
    }
}

fn message(message: &Message) -> Result<Value> {
    let role = match message.role {
        Role::System => "system",
        Role::User => "user",
        Role::Assistant => "assistant",
    };
    let texts = message.parts.iter().map(|part| match &part.content {
        Content::Text(text) | Content::Refusal(text) => Ok(text.as_str()),
        Content::Reasoning(_) => Ok(""),
        _ => Err(Failure::bad_request("this provider takes only text")),
    });
    Ok(json!({"role": role, "content": texts.collect::<Result<String>>()?}))
}

/// Is given each JSON document of the reply, however the server frames them.
#[derive(Default)]
struct Lines {
    finish: Option<Finish>,
}

impl Decoder for Lines {
    fn read(&mut self, document: &str, answer: &mut Answer) -> Result<Flow> {
        let line: Value = json::received(document)?;
        Failure::check(&line["error"])?;
        answer.reasoning(line["message"]["thinking"].text());
        answer.text(line["message"]["content"].text());
        if line["done"] != true {
            return Ok(Flow::More);
        }
        answer.usage(Usage {
            input_tokens: line["prompt_eval_count"].count(),
            output_tokens: line["eval_count"].count(),
            ..Usage::default()
        });
        self.finish =
            Some(if line["done_reason"] == "length" { Finish::Length } else { Finish::Stop });
        Ok(Flow::Last)
    }

    fn finish(&mut self, _: Ending, _: &mut Answer) -> Option<Finish> {
        self.finish
    }
}

#[test]
fn a_reply_is_whole_once_it_is_done() {
    use tenon_plugin_provider::testing::replay;

    let start = r#"{"message": {"content": "Hi"}}"#;
    assert!(replay::<Lines>(start).1.is_err());
    let (_events, reply) = replay::<Lines>(&format!("{start}\n{}", json!({"done": true})));
    assert_eq!(reply.unwrap().text(), "Hi");
}
