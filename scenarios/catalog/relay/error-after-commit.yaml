name: error-after-commit
about: A core whose 500 may follow a commit posts the transfer, then answers 500.
labels: [status]
steps:
  - fault: {link: core, at: committed, do: status, status: 500}
  - send: {as: rent}
expect:
  rent: {outcome: [unknown, posted], code: [E901, 0000], calls: 1, postings: 1}
