package main

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"
)

//go:embed templates/*.yaml
var templates embed.FS

func initCommand() *cobra.Command {
	var kind string
	cmd := &cobra.Command{
		Use:   "init [FILE]",
		Short: "Write a commented target file for your own system",
		Long:  "Write a commented target file, by default target.yaml. A file that exists is never overwritten.",
		Example: `  indoubt init hub.yaml
  indoubt init sync.yaml --kind ingest`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path := "target.yaml"
			if len(args) > 0 {
				path = args[0]
			}
			text, err := templates.ReadFile("templates/" + kind + ".yaml")
			if err != nil {
				return fmt.Errorf("--kind is relay or ingest, not %q", kind)
			}
			if err := writeNew(path, text); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s. Put your command in it, then: indoubt check --target %[1]s\n", path)
			return nil
		},
	}
	cmd.Flags().StringVar(&kind, "kind", "relay", "what the file describes: relay or ingest")
	return cmd
}

func writeNew(path string, text []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and init never overwrites; name another file", path)
	} else if err != nil {
		return err
	}
	_, err = file.Write(text)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path)) // or it would stand in the way of the next try
	}
	return nil
}
