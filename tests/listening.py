def listen(node, *names):
    """A list that fills with (step number, name, value) as the node hears those signals."""
    heard = []
    for name in names:
        node.connect(name, lambda s: heard.append((node.world.steps + 1, s.name, s.value)))
    return heard
