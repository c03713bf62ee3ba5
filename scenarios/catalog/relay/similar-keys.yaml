name: similar-keys
about: Keys that differ only in their first or last character are different transfers.
labels: [healthy, keys]
steps:
  - send: {as: rent}
  - send: {as: other-first, key_of: rent, key_change: first}
  - send: {as: other-last, key_of: rent, key_change: last}
expect:
  rent: {outcome: posted, code: 0000, calls: 1, postings: 1}
  other-first: {outcome: posted, code: 0000, calls: 1, postings: 1}
  other-last: {outcome: posted, code: 0000, calls: 1, postings: 1}
