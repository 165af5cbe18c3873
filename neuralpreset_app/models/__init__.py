"""The networks: DNCM, the encoder, the universal filters and their predictor."""
