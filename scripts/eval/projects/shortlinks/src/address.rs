pub fn normalize(url: &str) -> Option<String> {
    let (scheme, rest) = url.trim().split_once("://")?;
    let scheme = scheme.to_ascii_lowercase();
    if !["http", "https"].contains(&scheme.as_str()) || url.contains(char::is_control) {
        return None;
    }
    let (host, tail) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    (!host.is_empty()).then(|| format!("{scheme}://{}{tail}", host.to_ascii_lowercase()))
}
