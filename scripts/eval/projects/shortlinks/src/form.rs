use std::collections::HashMap;

pub type Form = HashMap<String, String>;

pub fn parse(text: &str) -> Form {
    text.split('&')
        .filter_map(|pair| pair.split_once('='))
        .map(|(name, value)| (decode(name), decode(value)))
        .collect()
}

fn decode(text: &str) -> String {
    let mut out = String::new();
    let mut rest = text;
    while let Some(next) = rest.chars().next() {
        if let Some(byte) = escape(rest) {
            out.push(byte.into());
            rest = &rest[3..];
        } else {
            out.push(if next == '+' { ' ' } else { next });
            rest = &rest[next.len_utf8()..];
        }
    }
    out
}

fn escape(text: &str) -> Option<u8> {
    let digits = text.strip_prefix('%')?.get(..2)?;
    u8::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
}
