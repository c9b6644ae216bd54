def summaries(member):
    return []
