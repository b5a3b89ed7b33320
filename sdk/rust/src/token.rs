use std::fmt::Display;

use futures::future::{BoxFuture, FutureExt};
use reqwest::header::HeaderValue;
use tokio::sync::Mutex;

use crate::{Error, Result};

type Source = Box<dyn Fn() -> BoxFuture<'static, Result<String>> + Send + Sync>;

/// A text, or a way to get one. The default is none, for the routes that need none.
#[derive(Default)]
pub struct Token {
    current: Mutex<Option<String>>,
    source: Option<Source>,
}

impl Token {
    /// `source` is asked before the first request, and again when the host refuses what it gave.
    pub fn from_fn<F, E>(source: impl Fn() -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<String, E>> + Send + 'static,
        E: Display + 'static,
    {
        let failed = |cause| Error::Token(format!("cannot get a token: {cause}"));
        let source = move || source().map(move |token| token.map_err(failed)).boxed();
        Self { current: Mutex::default(), source: Some(Box::new(source)) }
    }

    pub(crate) async fn header(&self) -> Result<Option<HeaderValue>> {
        // Held meanwhile, so that requests which begin together ask once.
        let mut current = self.current.lock().await;
        if let (None, Some(source)) = (&*current, &self.source) {
            *current = Some(source().await?);
        }
        current.as_deref().map(bearer).transpose()
    }

    /// Tells whether there may be another.
    pub(crate) async fn discard(&self, refused: Option<&HeaderValue>) -> bool {
        if self.source.is_some() {
            self.current.lock().await.take_if(|token| bearer(token).ok().as_ref() == refused);
        }
        self.source.is_some()
    }
}

impl<T: Into<String>> From<T> for Token {
    fn from(token: T) -> Self {
        Self { current: Mutex::new(Some(token.into())), source: None }
    }
}

fn bearer(token: &str) -> Result<HeaderValue> {
    let token = Some(token.trim()).filter(|it| it.bytes().all(|byte| byte.is_ascii_graphic()));
    let header = token.and_then(|token| HeaderValue::try_from(format!("Bearer {token}")).ok());
    let mut header = header.ok_or_else(|| {
        Error::Token("the token holds a space or a character that no token has".into())
    })?;
    header.set_sensitive(true);
    Ok(header)
}
