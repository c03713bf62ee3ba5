"""relay.py with one mistake: whenever it is in doubt, it tells the channel that nothing was sent."""

import relay

relay.IN_DOUBT = relay.UNREACHABLE
relay.main()
