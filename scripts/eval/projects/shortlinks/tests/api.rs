use shortlinks::App;

#[test]
fn redirects_and_counts() {
    let mut app = App::default();
    app.handle("POST", "/links", "url=https%3A%2F%2Fexample.com%2Fa&slug=a&title=Team+notes", 0);
    assert_eq!(app.handle("GET", "/a", "", 1), (302, "https://example.com/a".into()));
    assert_eq!(app.handle("GET", "/links/a", "", 1).1, "url: https://example.com/a\ntitle: Team notes\nhits: 1");
}

#[test]
fn reuses_the_slug_of_an_address() {
    let mut app = App::default();
    let (_, slug) = app.handle("POST", "/links", "url=https://example.com/a", 0);
    assert_eq!(app.handle("POST", "/links", "url=HTTPS://Example.com/a", 0), (200, slug));
}

#[test]
fn expires() {
    let mut app = App::default();
    app.handle("POST", "/links", "url=https://example.com&slug=a&ttl=2m", 0);
    assert_eq!(app.handle("GET", "/a", "", 119).0, 302);
    assert_eq!(app.handle("GET", "/a", "", 120).0, 410);
}

#[test]
fn refuses_bad_fields() {
    for body in ["url=ftp://example.com", "url=https://example.com&ttl=soon", "url=https://example.com&slug=a/b"] {
        assert_eq!(App::default().handle("POST", "/links", body, 0).0, 400);
    }
}
