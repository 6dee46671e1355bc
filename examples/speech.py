"""Speaks with a Piper voice, and has Whisper write down what it hears. Both are ONNX files as they were published.

    pip install 'mindcc[onnx]' huggingface_hub transformers scipy
    python examples/speech.py speech.wav "$(espeak-ng -q --ipa 'Good morning.')"

The voice reads phonemes, such as those that eSpeak prints.
"""

import itertools
import json
import sys
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from scipy import signal
from scipy.io import wavfile
from transformers import WhisperProcessor

import mindcc

VOICE = "rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
WHISPER, WHISPER_RATE, MOST_TOKENS = "Xenova/whisper-tiny", 16000, 100
START = ["<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>"]
PHONEMES = "ðə wˈɛðɚ ɪz wˈɔːɹm tədˈeɪ."  # noqa: RUF001


def speak(phonemes):
    """The sound and its rate."""
    settings = json.loads(Path(hf_hub_download(VOICE[0], VOICE[1] + ".json")).read_bytes())
    ids = [settings["phoneme_id_map"][sound][0] for sound in "_".join(f"^{' '.join(phonemes.split())}$")]
    scales = [settings["inference"][name] for name in ("noise_scale", "length_scale", "noise_w")]
    voice = mindcc.compile(hf_hub_download(*VOICE))
    return voice(input=[ids], input_lengths=[len(ids)], scales=scales).ravel(), settings["audio"]["sample_rate"]


def transcribe(sound, rate):
    processor = WhisperProcessor.from_pretrained("openai/whisper-tiny")
    encoder = mindcc.compile(hf_hub_download(WHISPER, "onnx/encoder_model.onnx"))
    path = hf_hub_download(WHISPER, "onnx/decoder_model_merged.onnx")
    shapes = {"input_ids": f"1,1..{len(START)}", "encoder_hidden_states": "1,1500,384"}
    for layer, part in itertools.product(range(4), ("key", "value")):
        shapes[f"past_key_values.{layer}.encoder.{part}"] = "1,6,heard:0..1500,64"
        shapes[f"past_key_values.{layer}.decoder.{part}"] = f"1,6,past:0..{MOST_TOKENS},64"
    decoder = mindcc.compile(path, shapes=shapes, state={"past_key_values.*": "present.*"})
    sound = signal.resample_poly(sound, WHISPER_RATE, rate)
    heard = encoder.run(processor(sound, sampling_rate=WHISPER_RATE, return_tensors="np"))["last_hidden_state"]
    tokens = processor.tokenizer.convert_tokens_to_ids(START)
    while tokens[-1] != processor.tokenizer.eos_token_id and len(tokens) < MOST_TOKENS:
        has_cache = len(tokens) > len(START)
        new = tokens[-1:] if has_cache else tokens
        step = decoder.run({"input_ids": [new], "encoder_hidden_states": heard, "use_cache_branch": [has_cache]})
        tokens.append(step["logits"][0, -1].argmax())
    return processor.decode(tokens, skip_special_tokens=True).strip()


if __name__ == "__main__":
    sound, rate = speak(sys.argv[2] if len(sys.argv) > 2 else PHONEMES)
    wavfile.write(sys.argv[1], rate, np.int16(np.clip(sound, -1, 1) * 32767))
    print(transcribe(sound, rate))
