// The kernel between the two colours' joins.
#pragma once
#include "common.cuh"

// Adds a strip of a light table to a heavy one, each cell times the number that it stands for.
KERNEL(weigh, THREADS, 2) {
  const Arena arena{base};
  const WeighOrder& order = arena.at<WeighOrder>(orders)[blockIdx.y];
  const u32 own = blockIdx.x * STRIP + threadIdx.x % STRIP, group = order.light.first_group + own;
  if (own >= order.light.groups) return;
  const u32* light = arena.cells(order.light, own);
  u32* heavy = arena.cells(order.heavy, own) + order.first_row * STRIP;
  const u32 images = 1 + arena.at<u8>(order.has_image)[group];
  for (u32 odd = threadIdx.x / STRIP; odd < order.odd; odd += THREADS / STRIP) {
    const MirrorRows& mirror_rows = arena.at<MirrorRows>(order.mirror_rows)[odd];
    const u32 transposes = group < order.doubled_groups && odd < order.doubled_odd ? 2 : 1;
    for (u32 image = 0; image < images; image++) {
      const u32 count = light[mirror_rows.light[image] * STRIP];
      if (count) atomicAdd(heavy + mirror_rows.heavy[image] * STRIP, count * transposes * mirror_rows.mirrors * order.factor);
      TALLY(cells, (count ? 2 : 1) * sizeof(u32));
    }
  }
}
