use std::collections::HashMap;

const ALPHABET: &[u8] = b"23456789abcdefghjkmnpqrstuvwxyz";

pub struct Link {
    pub slug: String,
    pub url: String,
    pub title: String,
    pub expires: Option<u64>,
    pub hits: u64,
}

impl Link {
    pub fn is_live(&self, now: u64) -> bool {
        self.expires.map_or(true, |at| now < at)
    }
}

#[derive(Default)]
pub struct Store {
    links: Vec<Link>,
    shared: HashMap<String, String>,
    issued: usize,
}

impl Store {
    pub fn all(&self) -> &[Link] {
        &self.links
    }

    pub fn get(&mut self, slug: &str) -> Option<&mut Link> {
        self.links.iter_mut().find(|link| link.slug == slug)
    }

    pub fn is_free(&self, slug: &str) -> bool {
        slug != "links" && self.links.iter().all(|link| link.slug != slug)
    }

    pub fn shared_slug(&self, url: &str) -> Option<&String> {
        self.shared.get(url)
    }

    pub fn next_slug(&mut self) -> String {
        loop {
            self.issued += 1;
            let slug = spell(self.issued);
            if self.is_free(&slug) {
                return slug;
            }
        }
    }

    pub fn add(&mut self, link: Link, share: bool) {
        if share {
            self.shared.insert(link.url.clone(), link.slug.clone());
        }
        self.links.push(link);
    }

    pub fn remove(&mut self, slug: &str) -> Option<Link> {
        let link = self.links.remove(self.links.iter().position(|link| link.slug == slug)?);
        self.shared.remove(slug);
        Some(link)
    }
}

fn spell(mut number: usize) -> String {
    let mut slug = String::new();
    while number > 0 || slug.len() < 3 {
        slug.insert(0, ALPHABET[number % ALPHABET.len()].into());
        number /= ALPHABET.len();
    }
    slug
}
