//! One forward pass as JSON. Scripts rely on these names.

use nalgebra::DMatrix;
use serde_json::{Map, Value, json};

use crate::cli::output::short;
use crate::inspect::{HeadTrace, Trace};
use crate::run::Branch;

fn rows(matrix: &DMatrix<f32>) -> Value {
    matrix.row_iter().map(|row| row.iter().copied().map(short).collect::<Value>()).collect()
}

pub fn of_trace(trace: &Trace, branch: &Branch) -> Value {
    let setup = branch.setup();
    let head = |head: &HeadTrace| {
        let score = |query: usize, key: usize| {
            if head.is_masked(query, key) { Value::Null } else { short(head.scores[(query, key)]) }
        };
        let scores: Value = (0..head.scores.nrows())
            .map(|query| (0..head.scores.ncols()).map(|key| score(query, key)).collect::<Value>())
            .collect();
        let mut fields = json!({
            "site": head.id.attention.site, "layer": head.id.attention.layer, "head": head.id.head,
            "query_tokens": head.query_tokens, "key_tokens": head.key_tokens,
            "queries": rows(&head.queries), "keys": rows(&head.keys), "values": rows(&head.values),
            "scores": scores, "weights": rows(&head.weights), "context": rows(&head.context), "answer_key": head.answer_key,
        });
        if let Some(gradients) = &head.score_gradients {
            fields["score_gradients"] = rows(gradients);
        }
        fields
    };
    let mut fields = json!({
        "step": branch.step(), "variant": branch.name, "seed": setup.seed,
        "source": trace.source, "output": trace.output, "text": trace.text, "cut": trace.cut,
        "probabilities": rows(&trace.probabilities), "attention": trace.heads.iter().map(head).collect::<Value>(),
    });
    if let Some(loss) = trace.loss() {
        fields["loss"] = short(loss);
    }
    if let Some(gradients) = &trace.gradients {
        let tensors = setup.model.tensors.list.iter();
        let named = tensors
            .map(|tensor| (tensor.name.clone(), gradients[tensor.param.range()].iter().copied().map(short).collect()));
        fields["gradients"] = named.collect::<Map<_, _>>().into();
    }
    fields
}
