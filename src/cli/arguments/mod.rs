//! Commands and flags. Scripts rely on these names.

mod meaning;
mod values;

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

pub use meaning::first_probe_with;
use values::{named, pixel_size, receivers, screen_size};

use crate::generate::Decoding;
use crate::inspect::{Measure, Phase, Receivers};
use crate::nn::Site;
use crate::scenario::{Axis, PanelName, Picture, ViewName};
use crate::ui::ThemeName;

/// Watch attention learn: train a small RNN or Transformer, and read every number behind it.
#[derive(Parser)]
#[command(
    name = "attnlab",
    version,
    after_help = "New to attention? `attnlab meaning` starts the two-hour core of the course.\nTo watch a model learn: attnlab dates"
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<CliCommand>,
    /// A built-in scenario, a scenario file, a saved run, a file of pairs, hf:OWNER/NAME, a model's folder, or recordings. Default: the library
    pub what: Vec<PathBuf>,
    #[command(flatten)]
    pub explorer: ExplorerFlags,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args, Clone)]
pub struct Common {
    /// Changes a key of the scenario, such as train.steps=50; the value is read as YAML
    #[arg(long = "set", value_name = "KEY=VALUE", global = true)]
    pub settings: Vec<String>,
    /// Picks one variant or fork
    #[arg(long, value_name = "NAME", global = true)]
    pub variant: Option<String>,
    /// Threads to compute with; results do not depend on it
    #[arg(long, value_name = "N", global = true, value_parser = clap::value_parser!(u16).range(1..=256))]
    pub threads: Option<u16>,
    /// Puts each input into a pretrained model's own chat template
    #[arg(long, global = true)]
    pub chat: bool,
    /// The chat's system message
    #[arg(long, value_name = "TEXT", global = true, allow_hyphen_values = true)]
    pub system: Option<String>,
    /// An earlier turn of the chat: the user's, then the assistant's, and so on
    #[arg(long = "turn", value_name = "TEXT", global = true, allow_hyphen_values = true)]
    pub turns: Vec<String>,
    /// Prints JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// The language of the screen and of lessons, such as ko. Default: the system's
    #[arg(long, value_name = "CODE", global = true)]
    pub language: Option<String>,
    /// The explorer's keys work from the start.
    #[arg(skip)]
    pub opens_a_screen: bool,
}

#[derive(Args)]
pub struct ExplorerFlags {
    /// Opens the lesson at this slide, by its title or counted from 0
    #[arg(long, value_name = "N|TITLE")]
    pub slide: Option<String>,
    /// Default: shade with NO_COLOR, else by the terminal's background
    #[arg(long, value_parser = named::<ThemeName>())]
    pub theme: Option<ThemeName>,
}

#[derive(Subcommand)]
pub enum CliCommand {
    /// Lists the built-in scenarios
    List,
    /// Prints a scenario's YAML, as the start of your own; for a file of pairs, the scenario picked for it
    Show { what: PathBuf },
    /// Validates scenarios, their data and their lessons, and prints what it read
    Check {
        #[arg(required = true)]
        files: Vec<PathBuf>,
    },
    /// Trains with no screen. A saved run goes on from its last step
    Train(Train),
    /// Prints one forward pass, or the validation examples that it gets most wrong
    Inspect(Inspect),
    /// Answers an input, or every line of a file
    Generate(Generate),
    /// Gives every measure on a file that the run has not seen
    Evaluate(Evaluate),
    /// Says why a token: what each part adds to it, each layer's guess, and what patching each head does
    Explain(Explain),
    /// Says what one head does: its strongest cell in each line of a file, and where it looks
    Examples(Examples),
    /// Prints each variant's measures, as the mean and the deviation over its seeds
    Compare {
        what: PathBuf,
        /// Default: each variant's last
        #[arg(long, value_name = "N")]
        step: Option<usize>,
    },
    /// Mutes more and more heads, the least important first, and measures each time on a file
    Prune(Prune),
    /// Plays a saved run from its start, with its lesson
    Replay {
        run: PathBuf,
        #[command(flatten)]
        explorer: ExplorerFlags,
    },
    /// Writes a figure (.svg, .png), a film of training (.gif), a report (.html), the curves (.csv), a table (.tex, .md), the weights (.safetensors), an adapter, the run (.attn) or its texts to translate (.po)
    Export(Export),
    /// Checks every claim of a lesson
    Verify(Verify),
    /// Makes homework: the trained run and its lesson, with no answers in the file
    Assign {
        scenario: PathBuf,
        #[arg(value_name = "OUT.attn")]
        out: PathBuf,
    },
    /// Marks the files that `:submit` wrote, and prints CSV
    Marks {
        /// The one that was assigned
        scenario: PathBuf,
        /// Or folders of them
        #[arg(required = true)]
        files: Vec<PathBuf>,
    },
    /// Lists the exercises, or checks attention that you write in Python and names your mistake
    Exercise(ExerciseFlags),
    /// Prints a JSON Schema of scenario files, for editors
    Schema,
    /// Prints shell completions
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct ExerciseFlags {
    pub name: Option<String>,
    /// Checks this file with no screen. The status is 0 if it passes, and 1 if not
    #[arg(long, value_name = "FILE", requires = "name")]
    pub check: Option<PathBuf>,
    /// A new starter file uses PyTorch, and not NumPy
    #[arg(long, requires = "name")]
    pub torch: bool,
    /// The interpreter. Default: the first on the path that has what the file needs
    #[arg(long, value_name = "PATH")]
    pub python: Option<PathBuf>,
    /// Default: shade with NO_COLOR, else by the terminal's background
    #[arg(long, value_parser = named::<ThemeName>())]
    pub theme: Option<ThemeName>,
}

#[derive(Args)]
pub struct Train {
    pub what: PathBuf,
    /// Saves the run, also on Ctrl-C
    #[arg(long, value_name = "RUN.attn")]
    pub save: Option<PathBuf>,
    /// Forks a saved run at this step, with the changes of --set
    #[arg(long, value_name = "N")]
    pub from_step: Option<usize>,
}

/// A step, an input and a head.
#[derive(Args)]
pub struct Moment {
    /// Default: the last
    #[arg(long, value_name = "N")]
    pub step: Option<usize>,
    /// Default: the first probe
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub input: Option<String>,
    /// The decoder is given this text; without it, it writes on its own
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub target: Option<String>,
    /// Pads the input to this many tokens, markers included
    #[arg(long, value_name = "N")]
    pub pad_to: Option<usize>,
    #[command(flatten)]
    pub heads: HeadFlags,
    /// Puts whole words in place of subwords, in every grid
    #[arg(long)]
    pub words: bool,
    /// Subtracts the grids of this step or checkpoint, and ranks the heads by how far they moved
    #[arg(long, value_name = "N")]
    pub minus_step: Option<usize>,
    /// The same, for this variant or fork
    #[arg(long, value_name = "NAME")]
    pub minus_variant: Option<String>,
}

#[derive(Args)]
pub struct HeadFlags {
    /// Only heads at this site
    #[arg(long, value_parser = named::<Site>())]
    pub site: Option<Site>,
    /// Only heads in this layer, counted from 0
    #[arg(long, value_name = "N")]
    pub layer: Option<usize>,
    /// Only the head with this number, counted from 0
    #[arg(long, value_name = "N")]
    pub head: Option<usize>,
}

#[derive(Args)]
pub struct Inspect {
    pub what: PathBuf,
    #[command(flatten)]
    pub moment: Moment,
    /// Adds the loss's gradient for every score and tensor
    #[arg(long, conflicts_with = "words")]
    pub gradients: bool,
    /// Gives this many likeliest tokens for each position, in place of every probability
    #[arg(long, value_name = "N", conflicts_with = "mistakes")]
    pub top: Option<usize>,
    /// Lists this many validation examples that it gets most wrong
    #[arg(long, value_name = "N", conflicts_with_all = ["input", "target", "pad_to", "gradients"])]
    pub mistakes: Option<usize>,
}

#[derive(Args)]
pub struct Generate {
    pub what: PathBuf,
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, conflicts_with = "inputs")]
    pub input: Option<String>,
    /// One input a line, or JSON Lines with an `input` field; - is standard input
    #[arg(long, value_name = "FILE")]
    pub inputs: Option<PathBuf>,
    /// Default: the last
    #[arg(long, value_name = "N")]
    pub step: Option<usize>,
    #[command(flatten)]
    pub decoding: Decoding,
}

#[derive(Args)]
pub struct Evaluate {
    pub what: PathBuf,
    /// Read as the run's own data is
    #[arg(long, value_name = "FILE")]
    pub data: String,
    /// The right answers, one a line, where --data holds only the inputs. Repeat it for several
    #[arg(long, value_name = "FILE")]
    pub references: Vec<String>,
    /// Default: the last
    #[arg(long, value_name = "N")]
    pub step: Option<usize>,
    #[command(flatten)]
    pub decoding: Decoding,
}

#[derive(Args)]
pub struct Explain {
    pub what: PathBuf,
    /// Default: the first probe
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub input: Option<String>,
    /// The answer to explain. Default: the model's own
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub target: Option<String>,
    /// Which token of the answer, counted from 0
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub position: usize,
    #[command(flatten)]
    pub rivals: Rivals,
    /// Also patches the residual stream, at each layer and position
    #[arg(long)]
    pub stream: bool,
    /// Also says how much each token of the input mattered, by integrated gradients
    #[arg(long)]
    pub tokens: bool,
    /// With --data, also gives each row's own figures
    #[arg(long, requires = "data")]
    pub rows: bool,
    /// Default: the last
    #[arg(long, value_name = "N")]
    pub step: Option<usize>,
}

/// What an explanation compares with.
#[derive(Args)]
pub struct Rivals {
    /// The answer whose logit is subtracted. Default: the mean logit
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub against: Option<String>,
    /// Another input of as many tokens, to patch each head from
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub patch_from: Option<String>,
    /// Patches only each head's direct paths: to `output`, or to heads, as in query:9.9,9.6 (or key: or value:)
    #[arg(long, value_name = "RECEIVERS", value_parser = receivers)]
    pub paths_to: Option<Receivers>,
    /// Gives means over a file with the columns input and target, and perhaps against and patch_from
    #[arg(long, value_name = "FILE", conflicts_with_all = ["input", "target"])]
    pub data: Option<String>,
}

#[derive(Args)]
pub struct Examples {
    pub what: PathBuf,
    /// A text on each line, or any file of data
    #[arg(long, value_name = "FILE")]
    pub data: String,
    #[command(flatten)]
    pub heads: HeadFlags,
    /// How many examples
    #[arg(long, value_name = "N", default_value_t = 10)]
    pub top: usize,
    /// The first token and the markers count as keys too
    #[arg(long)]
    pub with_markers: bool,
    /// Default: the last
    #[arg(long, value_name = "N")]
    pub step: Option<usize>,
}

#[derive(Args)]
pub struct Prune {
    #[command(flatten)]
    pub evaluate: Evaluate,
    /// Also writes the table (.csv, .tex, .md) or a chart (.svg, .png)
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// What the chart shows. Default: loss
    #[arg(long, value_parser = named::<Measure>())]
    pub measure: Option<Measure>,
}

#[derive(Args)]
pub struct Export {
    pub what: PathBuf,
    pub out: PathBuf,
    #[command(flatten)]
    pub moment: Moment,
    /// An .html holds the lesson, as slides and a handout
    #[arg(long)]
    pub slides: bool,
    /// OUT is a folder, and gets the adapter in PEFT's format
    #[arg(long, conflicts_with = "slides")]
    pub adapter: bool,
    /// Which view a figure shows
    #[arg(long, value_parser = named::<ViewName>())]
    pub view: Option<ViewName>,
    /// How the view draws its subject
    #[arg(long, value_parser = named::<Picture>())]
    pub picture: Option<Picture>,
    /// Which phase the Flow view shows. Default: softmax
    #[arg(long, value_parser = named::<Phase>())]
    pub phase: Option<Phase>,
    /// Which row of the grid is selected; in the Generate and Why views, which position
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub query: usize,
    /// Which of a recording's curves is charted
    #[arg(long, value_name = "NAME")]
    pub curve: Option<String>,
    /// Orders or colours the heads by this measure
    #[arg(long, value_name = "MEASURE", value_parser = named::<Measure>())]
    pub sort: Option<Measure>,
    /// Leaves the first token and the markers out of the grids
    #[arg(long)]
    pub without_markers: bool,
    /// Weighs attention by the length of each value
    #[arg(long)]
    pub by_value: bool,
    #[command(flatten)]
    pub rivals: Rivals,
    /// One panel alone, with no titles
    #[arg(long, value_parser = named::<PanelName>(), conflicts_with = "screen")]
    pub panel: Option<PanelName>,
    /// What the chart shows. Default: loss
    #[arg(long, value_parser = named::<Measure>())]
    pub measure: Option<Measure>,
    /// What runs along the chart. Default: step
    #[arg(long, value_parser = named::<Axis>())]
    pub by: Option<Axis>,
    /// Charts steps on a log axis
    #[arg(long)]
    pub log_steps: bool,
    /// The figure's size in pixels
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = pixel_size)]
    pub size: Option<(u16, u16)>,
    /// A figure of the terminal screen itself, at this size
    #[arg(long, value_name = "COLUMNSxROWS", value_parser = screen_size)]
    pub screen: Option<(u16, u16)>,
}

#[derive(Args)]
pub struct Verify {
    pub what: PathBuf,
    /// Tries this many seeds, from the scenario's on
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    pub seeds: u32,
    /// Takes the lesson from this file
    #[arg(long, value_name = "FILE")]
    pub lesson: Option<PathBuf>,
}
