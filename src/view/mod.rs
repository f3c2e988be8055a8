named! { ThemeName { Dark = "dark", Light = "light", Shade = "shade" } }
pub fn token_label(t: &str) -> String {
    t.replace(' ', "␣")
}
