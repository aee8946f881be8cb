"""Tables in the shapes that others publish, filled with one made-up network."""

import random

import pytest

import nodelabel as nl
from tests.io.test_ends import pairs, random_edges

EDGES = random_edges(random.Random(5), 40)
ZEEK = (
    "#separator \\x09\n#path\tconn\n#fields\tts\tuid\tid.orig_h\tid.orig_p\tid.resp_h\tid.resp_p\tproto\n#types\ttime"
)
# The top of the file, and a row. {a} and {b} are the ends, {i} and {j} their numbers, and {n} counts the rows.
SHAPES = {
    "STRING": ("protein1 protein2 neighborhood fusion combined_score", "{a} {b} 0 {small} {big}", "9606.ENSP{:05}"),
    "BioGRID": (
        "#BioGRID Interaction ID\tEntrez Gene Interactor A\tEntrez Gene Interactor B\tExperimental System\tThroughput",
        "{serial}\t{a}\t{b}\t{word}\tLow Throughput",
        "{}",
    ),
    "PaySim": (
        "step,type,amount,nameOrig,oldbalanceOrg,newbalanceOrig,nameDest,oldbalanceDest,newbalanceDest,isFraud",
        "{small},{word},{real},{a},{real},0.0,{b},0.0,{real},{flag}",
        "C{:09}",
    ),
    "Ethereum ETL": (
        "hash,nonce,block_hash,block_number,transaction_index,from_address,to_address,value,gas,input,block_timestamp",
        "0x{n:064x},{small},0x{big:064x},{big},{small},{a},{b},{big}000000000000000000,21000,0x,{epoch}",
        "0x{:040x}",
    ),
    "Etherscan": (
        '"Txhash","Blockno","UnixTimestamp","DateTime (UTC)","From","To","ContractAddress","Value_IN(ETH)","Method"',
        '"0x{n:064x}","{big}","{epoch}","{time}","{a}","{b}","","{real}","Transfer"',
        "0x{:040x}",
    ),
    "bike trips": (
        "ride_id,rideable_type,started_at,ended_at,start_station_name,start_station_id,end_station_name,"
        "end_station_id,start_lat,end_lat",
        "R{n},{word},{time},{time},Street {i},{a},Street {j},{b},40.{i},40.{j}",
        "59{:02}.12",
    ),
    "Zeek": (ZEEK, "{epoch}.25\tC{n}\t{a}\t{big}\t{b}\t443\ttcp", "10.0.0.{}", "#close\t2024-01-01-00-00-00\n"),
    "Argus flows": (
        "StartTime,Dur,Proto,SrcAddr,Sport,Dir,DstAddr,Dport,State,TotPkts,SrcBytes,Label",
        "{time},{real},udp,{a},{port},  <->,{b},53,CON,{small},{big},flow={word}",
        "192.0.2.{}",
    ),
    "Reddit hyperlinks": (
        "SOURCE_SUBREDDIT\tTARGET_SUBREDDIT\tPOST_ID\tTIMESTAMP\tLINK_SENTIMENT\tPROPERTIES",
        "{a}\t{b}\tp{n}s\t{time}\t{sign}\t{real},{real},0.5",
        "sub{}",
    ),
    "LDBC": ("Person.id|Person.id|creationDate", "{a}|{b}|2010-03-13T07:37:21.718+0000", "659706977{:04}"),
    "Neptune": ("~id,~from,~to,~label,weight:Double", "e{n},{a},{b},{word},{real}", "v{}"),
    "Neo4j": (":START_ID(Person),since:int,:END_ID(Person),:TYPE", "{a},{big},{b},KNOWS", "{}"),
    "OpenFlights": ("", "2B,410,{a},{i},{b},{j},,0,CR2", "A{}"),
    "Twitch": ("numeric_id_1,numeric_id_2", "{a},{b}", "{}"),
    "SocioPatterns": ("", "{epoch} {a} {b} {ward_i} {ward_j}", "1{:03}"),
    "knowledge graph": ("", "{a}\t/rel/{word}\t{b}", "/m/0{}x"),
    "triples": ("object,predicate,subject", "{b},{word},{a}", "thing {}"),
    "networkx": ("", "{a} {b} {{'weight': {real}, 'colour': '{word}'}}", "{}"),
    "Gephi spells": ("Source,Target,Start,End", "{a},{b},{small},{big}", "n{}"),
    "provenance": ("gene1,gene2,source", "{a},{b},{word}", "G{}"),
}
ASKED = {
    "CAIDA": ("# <provider-as>|<customer-as>|-1", "{a}|{b}|{minus}", "{}", "", {"weight_column": "none"}),
    "SNAP ratings": ("", "{a},{b},{sign},{epoch}", "{}", "", {"weight_column": "none"}),
    "SNAP messages": ("", "{a} {b} {epoch}", "{}", "", {"time_column": "3"}),
}


def content(top, row, spelling, end=""):
    rng, lines = random.Random(1), [top] * bool(top)
    for n, (i, j) in enumerate(EDGES):
        cells = {"small": rng.randint(1, 6), "big": rng.randint(150, 999), "real": round(rng.uniform(1, 99), 2)}
        cells |= {"flag": n % 2, "sign": rng.choice([-1, 1]), "minus": -(n % 2), "word": rng.choice(["ab", "cd", "ef"])}
        cells |= {"epoch": 1_700_000_001 + 20 * n, "time": f"2024-01-{n % 28 + 1:02} 10:{n % 60:02}:00"}
        cells |= {"ward_i": "ABCDE"[i % 5], "ward_j": "ABCDE"[j % 5], "port": "0x0303" if n == 9 else 1000 + n}
        lines.append(row.format(a=spelling.format(i), b=spelling.format(j), i=i, j=j, n=n, serial=103 + 7 * n, **cells))
    return "\n".join(lines) + "\n" + end


def truth(spelling):
    return {frozenset(map(spelling.format, edge)) for edge in EDGES}


@pytest.mark.parametrize("name", SHAPES)
def test_it_is_read_without_options(file, name):
    assert pairs(file("data.txt", content(*SHAPES[name]))) == truth(SHAPES[name][2])


@pytest.mark.parametrize("name", ASKED)
def test_the_question_names_the_answer(file, name):
    *shape, options = ASKED[name]
    path = file("data.txt", content(*shape))
    with pytest.raises(nl.InputError) as error:
        nl.load(path)
    assert all(f"`{option}={value!r}`" in str(error.value) for option, value in options.items())
    assert pairs(path, **options) == truth(shape[2])


def test_customers_and_merchants_among_other_columns(file):
    top = "step,customer,age,gender,zipcodeOri,merchant,zipMerchant,category,amount,fraud"
    path = file("data.csv", content(top, "{small},C{a},{ward_i},F,28007,M{b},28007,{word},{real},{flag}", "{}"))
    assert pairs(path) == {frozenset((f"C{customer}", f"M{merchant}")) for customer, merchant in EDGES}


def test_the_sender_stays_the_source_wherever_it_stands(file):
    for top in ("dst_ip,src_ip", "nameDest,nameOrig", "receive_col,send_col", ":END_ID,:START_ID"):
        network = nl.load(file("g.csv", f"{top}\nb,a\nc,a\nc,b\n"), directed=True).network
        assert list(zip(*network.edges()[:2], strict=True)) == [(0, 1), (0, 2), (1, 2)], top
