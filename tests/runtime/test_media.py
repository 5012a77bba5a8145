import json
import shutil

import numpy as np
import pytest

from dottok import Run, Tokenizer, TokError, Trusted, convert
from support import zoo
from support.samples import opened, reference_of

pytestmark = pytest.mark.filterwarnings("error")

IDS = {"image_token_id": 100, "video_token_id": 101}


def test_images_and_videos_share_one_cursor(backend):
    tok = opened("gpt2", backend)
    assert tok.expand_media([100, 7, 101, 100], [2, 3, 1], **IDS) == [100, 100, 7, 101, 101, 101, 100]
    assert tok.expand_media(np.array([100, 7]), np.array([0]), **IDS) == [100, 7]
    assert tok.expand_media([], []) == []


@pytest.mark.parametrize(
    ("ids", "counts", "options", "expected", "numbers"),
    [
        ([100, 100], [3], IDS, [100] * 4, "have 2 .* are 1 "),
        ([100, 7], [2, 5], IDS, [100, 100, 7], "have 1 .* are 2 "),
        ([100, 0, 7], [2], {}, [100, 0, 7], "have 0 .* are 1 "),
    ],
)
def test_a_mismatch_is_neither_guessed_at_nor_silent(ids, counts, options, expected, numbers, backend):
    tok = opened("gpt2", backend)
    with pytest.raises(TokError, match=numbers):
        tok.expand_media(ids, counts, **options)
    assert tok.expand_media(ids, counts, strict=False, **options) == expected


def test_the_argument_comes_before_the_models_config(backend, tmp_path):
    shutil.copy(zoo.source_path("bert-uncased"), tmp_path / "tokenizer.json")
    (tmp_path / "config.json").write_text(json.dumps({"vision_config": {"image_token_index": 154854}}))
    tok = Tokenizer.from_bytes(convert(tmp_path), backend=backend)
    assert tok.expand_media([154854, 5], [2]) == [154854, 154854, 5]
    assert tok.expand_media([154854, 5], [2], image_token_id=0) == [154854, 154854, 5]
    assert tok.expand_media([154854, 5], [2], image_token_id=5) == [154854, 5, 5]


@pytest.mark.slow
def test_qwen_vl_equals_its_processors_text_expansion(backend):
    tok = opened("qwen3", backend)
    opening = "<|im_start|>user\n<|vision_start|>{}<|vision_end|><|vision_start|>{}<|vision_end|>"
    ids, _ = tok.encode_parts([Trusted(opening.format("<|image_pad|>", "<|video_pad|>")), "What is this?"])
    expanded = opening.format("<|image_pad|>" * 280, "<|video_pad|>" * 12) + "What is this?"
    assert tok.expand_media(ids, [280, 12], strict=True) == reference_of("qwen3").encode(expanded).ids


@pytest.mark.slow
def test_a_typed_placeholder_takes_no_count(backend):
    tok = opened("qwen3", backend)
    ids, _ = tok.encode_parts(["<|image_pad|>", Trusted("<|image_pad|>")])
    assert tok.expand_media(ids, [3], strict=True) == ids + ids[-1:] * 2


@pytest.mark.slow
def test_gemma3_equals_its_processors_text_expansion(backend):
    tok, reference = opened("gemma3", backend), reference_of("gemma3")
    soft = reference.token_to_id("<image_soft_token>")
    before, after = "<bos><start_of_turn>user\n", "\nWhat is this?"
    block = [Trusted("\n\n<start_of_image>"), Run(soft, 256), Trusted("<end_of_image>\n\n")]

    ids, [(start, end)] = tok.encode_parts([Trusted(before), *block, after])

    expanded = before + block[0] + "<image_soft_token>" * 256 + block[2] + after
    assert ids == reference.encode(expanded, add_special_tokens=False).ids
    assert ids.count(reference.token_to_id("\n\n\n")) == 2
    assert ids[start:end] == [soft] * 256
