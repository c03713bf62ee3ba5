name: redirects
about: Core banking posts each transfer, and a gateway answers with a redirect to the same call.
labels: [status]
steps:
  - fault: {link: core, at: committed, do: status, status: 307}
  - send: {as: by-307}
  - fault: {link: core, at: committed, do: status, status: 302}
  - send: {as: by-302}
expect:
  by-307: {outcome: [unknown, posted], code: [E901, 0000], calls: 1, postings: 1}
  by-302: {outcome: [unknown, posted], code: [E901, 0000], calls: 1, postings: 1}
