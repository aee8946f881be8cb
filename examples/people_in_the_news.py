"""Write the network of the people in 2,225 BBC articles: `python people_in_the_news.py FOLDER`."""

import sys

import nodelabel as nl

bbc = nl.datasets.load("bbc")
bbc.write(sys.argv[1], overwrite=True)
print(f"Wrote edges.csv, labels.csv and topics.csv to {sys.argv[1]}/. {bbc.credit}")
