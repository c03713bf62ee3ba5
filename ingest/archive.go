package ingest

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"
	_ "gocloud.dev/blob/s3blob" // Opens s3:// URLs.
)

func openBucket(ctx context.Context, place string) (*blob.Bucket, error) {
	if strings.Contains(place, "://") {
		return blob.OpenBucket(ctx, place)
	}
	// Pages are people's bank records, so the folder is its owner's alone.
	return fileblob.OpenBucket(place, &fileblob.Options{
		CreateDir: true, DirFileMode: 0o700, NoTempDir: true, Metadata: fileblob.MetadataDontWrite,
	})
}

// bucketArchive keeps each page as item=ITEM/DAY/TIME-RANDOM.json.gz, so a listing is in order of arrival.
type bucketArchive struct {
	bucket  *blob.Bucket
	timeout time.Duration
}

func (a bucketArchive) Keep(ctx context.Context, item string, raw []byte) error {
	var packed bytes.Buffer
	packer, err := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	if err != nil {
		return err
	}
	_, err = packer.Write(raw)
	if err := errors.Join(err, packer.Close()); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, a.timeout)
	defer cancel()
	key := "item=" + url.PathEscape(item) + time.Now().UTC().Format("/2006-01-02/150405.000000-") + rand.Text()[:8] + ".json.gz"
	return a.bucket.WriteAll(ctx, key, packed.Bytes(), &blob.WriterOptions{ContentType: "application/gzip"})
}
