"""The score files of a run. Their columns are a stored format: later releases must read them."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from tbmbook.markup import spreadsheet_text

COLUMNS = {
    "scores": "data,protocol,profile,model,setting,target,horizon,split,seed,metric,value",
    "claims": "data,protocol,profile,claim,target,verdict,effect,low,high,reported",
    "predictions": "protocol,model,setting,target,seed,origin,horizon,predicted,measured",
    "forecast": "target,unit,origin,horizon,last,predicted,lower,upper,tolerance,chance,"
    "recent_ratio,recent_low,recent_high,warning",
}


def write(
    folder: Path, tables: Mapping[str, Sequence[pd.DataFrame]], summary: Mapping[str, Any]
) -> None:
    """Write `run.json`, scores and claims even if there are none, and the others if there are."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, header in COLUMNS.items():
        if name in ("predictions", "forecast") and not tables[name]:
            continue
        columns = header.split(",")
        table = pd.concat(tables[name]) if tables[name] else pd.DataFrame(columns=columns)
        columns += [band for band in ("lower", "upper") if band in table and band not in columns]
        table = table[columns].copy()
        for column in {"data", "model", "setting", "target", "unit"} & set(columns):
            table[column] = table[column].astype("category").map(spreadsheet_text)
        table.to_csv(folder / f"{name}.csv", index=False)
    text = json.dumps(summary, indent=2, ensure_ascii=False, default=str)
    (folder / "run.json").write_text(text + "\n", encoding="utf-8")
