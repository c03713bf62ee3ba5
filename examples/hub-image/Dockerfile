FROM scratch
COPY indoubt /indoubt
ENTRYPOINT ["/indoubt"]
