//! A model's learned tensors: their names and shapes as in PyTorch, their places in one flat list, and their first values.

use rand_distr::{Distribution, StandardNormal};

use super::config::LayerPart;
use crate::tensor::random::{Purpose, stream, unit};
use crate::tensor::{Matrix, Param};

#[derive(Clone, Debug, PartialEq)]
pub enum Init {
    /// Between minus and plus this.
    Uniform(f32),
    /// With this standard deviation.
    Normal(f32),
    Constant(f32),
    Given(Vec<f32>),
}

impl Init {
    /// PyTorch's default for a layer with this many inputs.
    pub fn fan_in(inputs: usize) -> Self {
        Self::Uniform((inputs as f32).sqrt().recip())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tensor {
    pub name: String,
    pub shape: Vec<usize>,
    pub param: Param,
    init: Init,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tensors {
    /// Those that training changes.
    pub list: Vec<Tensor>,
    /// The flat list's length. It has gaps, so that each tensor starts on a cache line.
    pub len: usize,
    /// A pretrained model's own, in a list of their own.
    pub frozen: Vec<Tensor>,
    /// The layers that an adapter could change, whether or not one does.
    pub adaptable: Vec<Adaptable>,
    /// Whether the next tensor is one of those that are frozen.
    pub(super) is_freezing: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Adaptable {
    pub name: String,
    pub weight: Param,
    /// Several where one matrix is W_Q, W_K and W_V.
    pub parts: Vec<LayerPart>,
}

impl Tensors {
    pub fn matrix(&mut self, name: impl Into<String>, rows: usize, cols: usize, init: Init) -> Param {
        self.add(name.into(), vec![rows, cols], init)
    }

    pub fn vector(&mut self, name: impl Into<String>, len: usize, init: Init) -> Param {
        self.add(name.into(), vec![len], init)
    }

    fn add(&mut self, name: String, shape: Vec<usize>, init: Init) -> Param {
        let end = |list: &[Tensor]| list.last().map_or(0, |last| last.param.range().end.next_multiple_of(16));
        let list = if self.is_freezing { &mut self.frozen } else { &mut self.list };
        let [rows, cols] = if let [rows, cols] = shape[..] { [rows, cols] } else { [1, shape[0]] };
        let param = Param { is_frozen: self.is_freezing, ..Param::new(end(list), rows, cols) };
        list.push(Tensor { name, shape, param, init });
        self.len = end(&self.list);
        param
    }

    /// Frozen or not.
    pub fn parameters(&self) -> usize {
        self.list.iter().chain(&self.frozen).map(|tensor| tensor.param.range().len()).sum()
    }

    pub fn learned_parameters(&self) -> usize {
        self.list.iter().map(|tensor| tensor.param.range().len()).sum()
    }

    pub fn zeros(&self) -> Matrix {
        Matrix::zeros(1, self.len)
    }

    /// New weights. A tensor's numbers depend on its name, so variants start alike wherever they are alike.
    pub fn draw(&self, seed: u64) -> Matrix {
        let mut weights = self.zeros();
        for tensor in &self.list {
            let mut generator = stream(seed, Purpose::Weights, &[crc32fast::hash(tensor.name.as_bytes()) as usize]);
            let values = &mut weights.data_mut()[tensor.param.range()];
            match &tensor.init {
                Init::Uniform(bound) => values.fill_with(|| bound * (2.0 * unit(&mut generator) - 1.0)),
                Init::Normal(spread) => {
                    values.fill_with(|| spread * Distribution::<f32>::sample(&StandardNormal, &mut generator));
                }
                Init::Constant(value) => values.fill(*value),
                Init::Given(given) => values.copy_from_slice(given),
            }
        }
        weights
    }
}
