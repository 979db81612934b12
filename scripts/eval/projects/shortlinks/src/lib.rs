mod address;
mod duration;
mod form;
mod store;

use form::Form;
use store::{Link, Store};

/// A status and a body. The body of a 302 is its location.
pub type Response = (u16, String);
type Handled = Result<Response, (u16, &'static str)>;

const NOT_FOUND: (u16, &str) = (404, "not found");

#[derive(Default)]
pub struct App {
    store: Store,
}

impl App {
    pub fn handle(&mut self, method: &str, target: &str, body: &str, now: u64) -> Response {
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let parts: Vec<&str> = path.trim_matches('/').split('/').collect();
        let handled = match (method, parts.as_slice()) {
            ("POST", ["links"]) => self.create(&form::parse(body), now),
            ("GET", ["links"]) => self.list(&form::parse(query)),
            ("GET", ["links", slug]) => self.describe(slug),
            ("DELETE", ["links", slug]) => self.store.remove(slug).map(|_| (204, String::new())).ok_or(NOT_FOUND),
            ("GET" | "HEAD", [slug]) => self.follow(slug, now, u64::from(method == "GET")),
            _ => Err(NOT_FOUND),
        };
        handled.unwrap_or_else(|(status, reason)| (status, reason.to_string()))
    }

    fn create(&mut self, form: &Form, now: u64) -> Handled {
        let url = form.get("url").and_then(|url| address::normalize(url)).ok_or((400, "bad url"))?;
        let plain = form.len() == 1;
        if let Some(slug) = self.store.shared_slug(&url).filter(|_| plain) {
            return Ok((200, slug.clone()));
        }
        let ttl = form.get("ttl").map(|ttl| duration::seconds(ttl).ok_or((400, "bad ttl"))).transpose()?;
        let slug = match form.get("slug") {
            Some(slug) if !is_slug(slug) => return Err((400, "bad slug")),
            Some(slug) if !self.store.is_free(slug) => return Err((409, "slug taken")),
            Some(slug) => slug.clone(),
            None => self.store.next_slug(),
        };
        let title = form.get("title").map_or(String::new(), |title| title.replace(['\r', '\n'], " "));
        let expires = ttl.map(|ttl| now.saturating_add(ttl));
        self.store.add(Link { slug: slug.clone(), url, title, expires, hits: 0 }, plain);
        Ok((201, slug))
    }

    fn list(&self, query: &Form) -> Handled {
        let limit = query.get("limit").map_or(Ok(100), |limit| limit.parse()).or(Err((400, "bad limit")))?;
        let slugs: Vec<&str> = self.store.all().iter().take(limit).map(|link| link.slug.as_str()).collect();
        Ok((200, slugs.join("\n")))
    }

    fn describe(&mut self, slug: &str) -> Handled {
        let link = self.store.get(slug).ok_or(NOT_FOUND)?;
        Ok((200, format!("url: {}\ntitle: {}\nhits: {}", link.url, link.title, link.hits)))
    }

    fn follow(&mut self, slug: &str, now: u64, hits: u64) -> Handled {
        let link = self.store.get(slug).ok_or(NOT_FOUND)?;
        if !link.is_live(now) {
            return Err((410, "expired"));
        }
        link.hits += hits;
        Ok((302, link.url.clone()))
    }
}

fn is_slug(text: &str) -> bool {
    (1..=40).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}
