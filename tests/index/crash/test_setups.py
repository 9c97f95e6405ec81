import pytest

from index.crash.setups import scope_of, setup_of
from index.git.commits import Commit
from signatures.facts import Environment, Report
from tests.support.threads import day


@pytest.mark.parametrize(
    ("subject", "paths", "environment", "applies"),
    [
        ("Fix MiniCPM-V", ["lib/models/minicpmv.py"], {"model": "openbmb/MiniCPM-V-2_6"}, True),
        ("Fix MiniCPM-V", ["lib/models/minicpmv.py"], {"model": "google/gemma-2"}, False),
        ("Fix loading", ["lib/models/opt.py"], {"model": "example/optimised-7b"}, False),
        ("Fix loading", ["lib/models/gpt_j/modeling.py"], {"model": "example/GPTJ-6b"}, True),
        ("Fix loading", ["lib/models/utils.py"], {"model": "google/gemma-2"}, True),
        ("Fix loading", ["lib/models/opt.py", "lib/loader.py"], {"model": "google/gemma-2"}, True),
        ("Fix loading of OPT", ["lib/models/opt.py", "lib/loader.py"], {"model": "google/gemma-2"}, False),
        ("Fix BNB for Gemma", ["lib/models/gemma.py"], {"model": "gemma", "quantization": "bitsandbytes"}, True),
        ("Fix BNB for Gemma", ["lib/models/gemma.py"], {"model": "gemma", "quantization": "awq"}, False),
        ("[ROCm] Fix sampling", ["lib/sampler.py"], {"gpu": "AMD Instinct MI300X"}, True),
        ("[ROCm] Fix sampling", ["lib/sampler.py"], {"gpu": "NVIDIA A100"}, False),
    ],
)
def test_whether_a_change_is_for_the_reporters_setup(subject, paths, environment, applies):
    commit = Commit("0" * 40, (), day(0), day(0), subject, "", None, dict.fromkeys(paths, "blob"))
    setup = setup_of(Report("It fails", environment=Environment(**environment)))

    assert setup.covers(scope_of(commit)) == applies
