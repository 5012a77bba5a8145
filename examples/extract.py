"""A model of 135 million parameters extracts JSON from texts, and a mask keeps every result valid.

pip install numpy safetensors huggingface_hub jsonschema
python examples/extract.py [COUNT]
"""

import json
import sys

import jsonschema
from smollm2 import NAME, Model

from dottok import Tokenizer

SCHEMA = {
    "type": "object",
    "properties": {
        "name": {"type": "string", "maxLength": 24},
        "age": {"type": "integer", "minimum": 0, "maximum": 120},
        "city": {"type": "string", "maxLength": 24},
    },
    "required": ["name", "age", "city"],
    "additionalProperties": False,
}
TEXTS = [
    "Ana is 34 and lives in Lisbon.",
    "Bjorn, 58, repairs boats in Bergen.",
    "At 19, Chloe moved to Lyon to study.",
    "Dev turned 41 last week at his home in Pune.",
    "Eleni, a baker in Athens, is 27.",
    "Farid from Cairo is 63 years old.",
    "Grace teaches in Nairobi. She is 45.",
    "Osaka's oldest runner, Hiro, is 92.",
    "Ines (30) has opened a shop in Porto.",
    "Jonas is a boy of 8 from Zürich.",
    "Keira, aged 22, plays the cello in Dublin.",
    "Luis has spent all his 50 years in Lima.",
    "Mei, 37, writes software in Taipei.",
    'Noah, whom friends call "Doc", is 71 and lives in Boston.',
    "Olga is 29. Her flat is in Riga.",
    "In Naples, 66-year-old Paolo still makes pizza.",
    "Quinn, 15, goes to school in Perth.",
    "Rosa drives a bus in Quito, and is 48.",
    "Sam of Toronto celebrated a 100th birthday.",
    "Tariq, who is 33, works nights in Amman.",
]


def main() -> None:
    tok, model = Tokenizer.from_pretrained(NAME), Model(256)
    cached: list[int] = []
    for text in TEXTS[: int(sys.argv[1]) if sys.argv[1:] else None]:
        question = f"Give the person's name, age and city as JSON.\n\n{text}"
        prompt = tok.prepare_chat([{"role": "user", "content": question}], cached_ids=cached)
        reply = tok.reply_stream(prompt.ids, json_schema=SCHEMA)
        list(reply.events(model.generate(prompt.ids, keep=prompt.reused, mask_logits=reply.mask_logits)))
        person = json.loads(reply.message["content"])
        jsonschema.validate(person, SCHEMA)
        print(json.dumps(person), flush=True)
        cached = prompt.ids + reply.ids


if __name__ == "__main__":
    main()
