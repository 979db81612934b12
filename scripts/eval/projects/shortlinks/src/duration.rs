const UNITS: [(char, u64); 4] = [('s', 1), ('m', 60), ('h', 3_600), ('d', 86_400)];

pub fn seconds(text: &str) -> Option<u64> {
    let mut parts = text.split_inclusive(|c: char| c.is_ascii_alphabetic());
    let total = parts.try_fold(0u64, |total, part| {
        let (unit, size) = UNITS.iter().find(|(unit, _)| part.ends_with(*unit))?;
        let amount: u64 = part.strip_suffix(*unit)?.parse().ok()?;
        total.checked_add(amount)?.checked_mul(*size)
    })?;
    (total > 0).then_some(total)
}
