//! The weights of the links, for a protocol that reads them.

use std::sync::Arc;

use super::Settings;
use crate::base::error::{Error, require};
use crate::base::random::{Purpose, Random};
use crate::protocol::{Index, World};

type Weighted = ((Index, Index), f64);

/// The sum of some weights as a person would work it out: 0.1 and 0.2 make 0.3. It is rounded to 14
/// digits, beyond which binary fractions leave only dust. A sum of whole numbers loses no digit.
pub(crate) fn total(weights: &[f64]) -> f64 {
    // Kahan's summation carries each rounding error over, so that many terms do not add to the dust.
    let (sum, _) = weights.iter().fold((0.0, 0.0), |(sum, error): (f64, f64), weight| {
        let term = weight - error;
        let next = sum + term;
        (next, if next.is_finite() { next - sum - term } else { 0.0 })
    });
    let size = weights.iter().fold(sum.abs(), |size, weight| size.max(weight.abs()));
    let decimals = (13.0 - size.log10().floor()).clamp(0.0, 340.0) as usize;
    format!("{sum:.decimals$}").parse().unwrap_or(sum) + 0.0
}

/// As [`World::weights`] holds them. A shape gets the weights 1 to m, in an order that the seed gives.
pub(crate) fn weigh(settings: &Settings, world: &World) -> Result<Arc<[Weighted]>, Error> {
    let Some(links) = &settings.links else {
        let mut pairs = Vec::from_iter(world.links.pairs());
        pairs.sort_unstable();
        let mut weights = Vec::from_iter((1..=pairs.len()).map(|weight| weight as f64));
        Random::new(settings.seed, Purpose::Weights, [0; 3]).shuffle(&mut weights);
        return Ok(pairs.into_iter().zip(weights).collect());
    };
    if let Some(cause) = &settings.weight_error {
        return Err(Error::invalid(&**cause));
    }
    let Some(weights) = &settings.weights else { return Ok(Arc::default()) };
    require(weights.len() == links.len(), "there must be one weight for each link")?;
    let mut all: Vec<Weighted> = Vec::with_capacity(links.len());
    for (&(a, b), &weight) in links.iter().zip(&**weights) {
        let index = |id| world.require_index(id);
        let (one, other) = (index(a)?, index(b)?);
        // Adding 0 makes -0 into 0, which it would otherwise sort before.
        all.push(((one.min(other), one.max(other)), weight + 0.0));
    }
    all.sort_by_key(|&(pair, _)| pair);
    all.dedup();
    match all.windows(2).find(|two| two[0].0 == two[1].0) {
        Some(&[((a, b), one), (_, other)]) => Err(Error::invalid(format!(
            "the link between {} and {} has two weights, {one} and {other}; give it one",
            world.name(a),
            world.name(b)
        ))),
        _ => Ok(all.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::total;

    #[test]
    fn a_total_has_no_dust() {
        for (weights, printed) in [
            (&[0.1, 0.2][..], "0.3"),
            (&[12.299999999999999], "12.3"),
            (&[-0.2, -0.1, 0.3], "0"),
            (&[0.1; 57_207], "5720.7"),
            (&[1e-20, 2e-20], "0.00000000000000000003"),
            (&[9007199254740990.0, 1.0], "9007199254740991"),
            (&[], "0"),
        ] {
            assert_eq!(total(weights).to_string(), printed);
        }
    }
}
