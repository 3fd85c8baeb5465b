"""The definitions, written the slow and obvious way: every slot is a private copy of the residual stream."""

import torch
from plmcircuits.circuits.graph import Graph
from plmcircuits.models.batches import make_batch
from plmcircuits.models.encoder import norm


def run(model, batch, embedding, read=lambda slot, x, outputs: x):
    """(metric, each source's output). `read` gives a slot's input from the stream and the outputs so far."""
    frame, shape, graph = batch.frame.everywhere(), model.shape, Graph(model.shape)
    x, outputs = embedding, [embedding]
    for layer, block in enumerate(model.blocks):
        projected = []
        for part, linear in enumerate((block.q, block.k, block.v)):
            first = graph.first_slot(layer) + part * shape.heads
            each = [linear(norm(read(first + h, x, outputs))).chunk(shape.heads, -1)[h] for h in range(shape.heads)]
            projected.append(torch.cat(each, -1))
        heads = block.attend(*block.norm_qk(*projected[:2]), projected[2], frame, lambda pattern: pattern)
        outputs += model.head_writes(layer, heads).unbind(2)
        x = x + block.out(heads.flatten(2))
        outputs.append(block.down(block.activate(norm(read(graph.first_slot(layer + 1) - 1, x, outputs)))))
        x = x + outputs[-1]
    logits = model.unembed(read(len(graph.slots) - 1, x, outputs))
    return batch.metric(batch.frame.pick(logits)), outputs


def edge_scores(model, pair, steps):
    batch = make_batch(model, [pair])
    clean, corrupt = model.embed(batch.clean), model.embed(batch.corrupt)
    changes = torch.stack(run(model, batch, clean)[1]) - torch.stack(run(model, batch, corrupt)[1])
    total = 0
    for k in range(1, steps + 1):
        slots = []

        def read(slot, x, outputs, slots=slots):
            slots.append(x.clone())
            return slots[-1]

        metric, _ = run(model, batch, (corrupt + k / steps * (clean - corrupt)).requires_grad_(), read)
        total += torch.einsum("vbtd,jbtd->vj", changes, torch.stack(torch.autograd.grad(metric.sum(), slots)))
    return total.numpy() / steps


def edge_metric(model, pair, edges):
    batch = make_batch(model, [pair])
    _, corrupt = run(model, batch, model.embed(batch.corrupt))

    def read(slot, x, outputs):
        return x + sum(corrupt[v] - output for v, output in enumerate(outputs) if not edges[v, slot])

    return run(model, batch, model.embed(batch.clean), read)[0].item()


def node_metric(model, pair, circuit):
    batch = make_batch(model, [pair])
    frame = batch.frame.everywhere()
    keep = {"head": torch.tensor(circuit.heads)[..., None], "neuron": torch.tensor(circuit.neurons)}
    _, corrupt = model.record(model.embed(batch.corrupt), frame, keep)

    def tap(site, layer, value):
        return torch.where(keep[site][layer], value, corrupt[site, layer]) if site in keep else value

    return batch.metric(batch.frame.pick(model.run(model.embed(batch.clean), frame, tap))).item()
