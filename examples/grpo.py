"""Trains a chat model on live episodes with TRL's GRPO. Needs the `trl` extra.

The defaults only show that the parts fit: two steps of a model too small to solve a task.
"""

import argparse

import torch
from datasets import Dataset
from transformers import AutoTokenizer
from trl import GRPOConfig, GRPOTrainer
from trl.chat_template_utils import qwen2_5_chat_template, supports_tool_calling

from espressogym.train.adapters.trl import PhoneFactory, episode_reward

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("source", help="a release, a selection file or a bundle")
parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
parser.add_argument("--name", action="append", help="a glob for the cases' keys or ids")
parser.add_argument("--steps", type=int, default=2, help="optimisation steps")
parser.add_argument("--generations", type=int, default=2, help="each needs a device")
parser.add_argument("--tokens", type=int, default=512, help="for all turns and their screens")
parser.add_argument("--out", default="grpo-out")
options = parser.parse_args()

tokenizer = AutoTokenizer.from_pretrained(options.model)
if not supports_tool_calling(tokenizer):
    # SmolLM2 has no template for tools, and marks its turns as Qwen does.
    tokenizer.chat_template = qwen2_5_chat_template

config = GRPOConfig(
    options.out,
    max_steps=options.steps,
    num_generations=options.generations,
    per_device_train_batch_size=options.generations,
    max_completion_length=options.tokens,
    bf16=torch.cuda.is_available(),
    logging_steps=1,
    report_to="none",
)
with PhoneFactory(
    options.source, split="train", names=options.name, steps=10, reward="dense"
) as phones:
    trainer = GRPOTrainer(
        model=options.model,
        processing_class=tokenizer,
        args=config,
        train_dataset=Dataset.from_list(phones.rows()),
        environment_factory=phones,
        reward_funcs=episode_reward,
    )
    trainer.train()
