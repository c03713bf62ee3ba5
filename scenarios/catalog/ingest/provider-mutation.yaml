name: provider-mutation
about: The second page is a mutation error, so the update must start again from its first cursor.
kind: ingest
labels: [provider, pages]
steps:
  - fault: {link: provider, at: next-page, do: status, status: 400, result: TRANSACTIONS_SYNC_MUTATION_DURING_PAGINATION}
  - update: {purchases: 6, page_size: 2}
