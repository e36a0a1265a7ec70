"""Latencies as a histogram that adds up across matches and stays small however many calls there are."""

from collections.abc import Iterable
from math import ceil, log2

Histogram = dict[int, int]

_BUCKETS_PER_DOUBLING = 12  # A reading is within 3% of the true one.


def bucket_of(milliseconds: float) -> int:
    return round(log2(milliseconds or 0.01) * _BUCKETS_PER_DOUBLING)


def milliseconds_of(bucket: int) -> float:
    return float(2 ** (bucket / _BUCKETS_PER_DOUBLING))


def merged(histograms: Iterable[Histogram]) -> Histogram:
    total: Histogram = {}
    for histogram in histograms:
        for bucket, count in histogram.items():  # Several times quicker than Counter.update.
            total[bucket] = total.get(bucket, 0) + count
    return total


def percentile(histogram: Histogram, share: float) -> float | None:
    left = ceil(sum(histogram.values()) * share)
    for bucket in sorted(histogram):
        left -= histogram[bucket]
        if left <= 0:
            return round(milliseconds_of(bucket), 2)
    return None
