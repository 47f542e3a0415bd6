import os
import random

import pytest
from rich.cells import cell_len

from confmat.analysis.request import Request
from confmat_tui.keys import SCOPES
from confmat_tui.samples import SAMPLES
from tests.tui.driving import running, sample, written

KEYS_EACH = int(os.environ.get("STRESS_KEYS", 300))
SEED = os.environ.get("STRESS_SEED", "0")
SIZES = [(20, 5), (30, 10), (59, 15), (80, 24), (80, 24), (120, 40), (200, 50)]
ANY_KEY = sorted({name for scope in SCOPES.values() for key in scope.keys for name in key.names})
AWKWARD = {
    "multi-label": "group,actual,predicted\nx,a|b,b|a\ny,a,a|c\nx,b,\ny,c|a,c\n",
    "strays": "id,day,gold,pred,score\n1,2026-01-01,yes,yes,0.9\n2,2026-03-01,yes,[/],\n3,,no,,0.2\n"
    "4,2026-01-09,no,no,0.4\n5,,,no,0.1\n",
    "confidence": "model,label,pred,confidence,sample_weight\nm,a/x,a/x,0.9,0.5\nm,a/y,b/z,0.4,1.5\n"
    "n,b/z,b/z,0.7,2\nn,猫,a/x,0.5,1\n",
    "one class": "actual,predicted\nok,ok\nok,ok\n",
}


@pytest.mark.parametrize("name", [*SAMPLES, *AWKWARD, "counts"])
async def test_random_keys_and_sizes_never_crash(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    request = (
        sample(name)
        if name in SAMPLES
        else written(tmp_path, AWKWARD[name])
        if name in AWKWARD
        else Request(counts="tp=0,fn=0,fp=3,tn=9")
    )
    chance = random.Random(name + SEED)
    async with running(request) as user:
        app = user.app
        for _ in range(KEYS_EACH):
            working = [key.names[0] for _, _, key in app.active_keys() if key.action != "quit"]
            key = chance.choice(working if chance.random() < 0.85 else ANY_KEY)
            # Stay with this file (the palette could quit), and type no path out of the scratch folder.
            if key in (*"qoHL:", "ctrl+p") or (key in "/." and app.screen.is_modal):
                continue
            await app.press(key, key if len(key) == 1 else None)
            if chance.random() < 0.02:
                await user.resize(*chance.choice(SIZES))
            elif chance.random() < 0.2:
                await user.settle()
                assert {cell_len(line) for line in user.lines} == {app.size.width}, user.text
        assert app.is_running and app.crash is None
