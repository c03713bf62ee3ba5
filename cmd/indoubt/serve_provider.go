package main

import (
	"fmt"
	"net"

	"github.com/spf13/cobra"

	"github.com/indoubt/indoubt/fixtures/provider"
)

func serveProviderCommand() *cobra.Command {
	var (
		listen, webhook string
		items           map[string]string
	)
	cmd := &cobra.Command{
		Use:   "provider",
		Short: "Serve the bank-data provider: Plaid's sync call and signed webhooks",
		Long: `Serve the bank-data provider: Plaid's sync call and signed webhooks.

You play the bank, with no credentials and nothing kept after exit:

  POST /fixture/items      item_id, access_token
  POST /fixture/updates    item_id and any of: added, modified (transactions, in Plaid's field names),
                           removed, resent (ids), purchases (how many to make up), page_size
  GET  /fixture/accounts   each account's true count and total`,
		Example: `  indoubt serve provider --items alice=token-a --webhook http://127.0.0.1:8081/webhooks/plaid
  curl 127.0.0.1:8090/fixture/updates -d '{"item_id": "alice", "added": [{"transaction_id": "hold", "amount": 320.00, "pending": true}]}'
  curl 127.0.0.1:8090/transactions/sync -d '{"access_token": "token-a"}'`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			p, err := provider.New(provider.Config{})
			if err != nil {
				return err
			}
			for id, token := range items {
				if err := p.AddItem(id, token); err != nil {
					return fmt.Errorf("--items: %w", err)
				}
			}
			listener, err := net.Listen("tcp", listen)
			if err != nil {
				return fmt.Errorf("--listen: %w", err)
			}
			fmt.Fprintf(cmd.OutOrStdout(), "provider listening on http://%s\n", listener.Addr())
			return p.Serve(cmd.Context(), listener, webhook)
		},
	}
	cmd.Flags().StringVar(&listen, "listen", "127.0.0.1:8090", "address to listen on")
	cmd.Flags().StringVar(&webhook, "webhook", "", "URL that gets a webhook for each update")
	cmd.Flags().StringToStringVar(&items, "items", nil, "items to start with, as item_id=access_token,...")
	return cmd
}
