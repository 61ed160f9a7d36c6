"""What an array's beads measure."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.arrays import Integers, Mask, Strings


@dataclass(frozen=True, eq=False)
class Manifest:
    """A row for each probe. Type II probes have one bead, at address A; type I have a second, at B."""

    array: str
    ids: Strings
    address_a: Integers
    address_b: Integers
    """0 for type II."""
    is_red: Mask
    """Of type I probes."""
    chromosomes: Strings
    """Either x or y, or empty for any other."""
    controls: pd.DataFrame
    """address, type and name. The last two are empty where they are not known."""

    def share_known(self, addresses: Integers) -> float:
        """The share of a file's addresses that are those of a probe or a control."""
        known = np.concatenate([self.address_a, self.address_b, self.controls["address"].to_numpy(np.int64)])
        return float(pd.Index(addresses).isin(known).mean())

    def share_alike(self, other: "Manifest") -> float:
        """The share of the other's probes that have the same address here. Arrays may reuse an address."""
        here = pd.Series(self.ids, self.address_a).loc[lambda ids: ~ids.index.duplicated()]
        return float((here.reindex(other.address_a).to_numpy() == other.ids).mean())
