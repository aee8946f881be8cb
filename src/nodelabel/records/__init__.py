"""Tables of raw records to features, edges and labels."""
