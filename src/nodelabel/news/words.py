"""English words that stand in and around people's names."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


MALE_TITLES = _words("mr sir lord king prince pope")
FEMALE_TITLES = _words("mrs ms miss dame lady baroness queen princess")
REGNAL_TITLES = _words("king queen prince princess pope lord lady baroness")
"""With one word after them these make a whole name: Pope Francis, Lady Gaga."""

ABBREVIATED_TITLES = _words("mr mrs ms dr drs amb prof sen sens rep reps gov gen lt col sgt capt adm maj rev fr hon")
TITLES = (
    MALE_TITLES
    | FEMALE_TITLES
    | ABBREVIATED_TITLES
    | _words("""
    president senator senators representative congressman congresswoman governor mayor minister chancellor premier
    secretary speaker leader chairman chairwoman chair director ambassador commissioner adviser advisor counsel
    attorney judge justice sheriff officer detective inspector general colonel captain lieutenant sergeant admiral
    brigadier professor doctor reverend father archbishop bishop cardinal rabbi imam sheikh ayatollah coach chief
    executive ceo mp mep pm vp spokesman spokeswoman democrat republican president-elect
""")
)
PARTICLES = _words("van von der den de dal del della di da dos du la le bin ibn al el ter ten")
SUFFIXES = _words("jr sr jnr snr ii iii iv")

FUNCTION_WORDS = _words("""
    the a an and but or if in on at as by for from of to with without when while where what why who how that this
    these those it its he she his her they their we our you your i after before since because although though
    however yet both even then now also like unlike meanwhile during under about against is are was were has have
    had says said not former monday tuesday wednesday thursday friday saturday sunday
""")
"""Capitals on these come from a sentence's start, a headline or the calendar. They never begin a phrase."""

COMMON_IN_ENGLISH = _words("""
    the and of to that for with on at by from is was were are be been has have had it he she his her they said will not
""")
COMMON_IN_OTHER_LANGUAGES = _words("""
    und das dem ein eine einen mit nicht ist sich auf zum zur im auch nach bei wird hat sagte les des une est dans pour
    avec que qui sur au aux et los las una por para con che non della gli il um uma com het een niet voor op och att
    til og ikke jest nie na ve bir ile yang dengan
""")

NICKNAMES = [
    frozenset(group.split("/"))
    for group in _words("""
    abraham/abe alexander/alex andrew/andy/drew anthony/tony barbara/barb benjamin/ben bernard/bernie bradley/brad
    catherine/cathy/kate charles/charlie/chuck christopher/chris daniel/dan/danny david/dave deborah/debbie/deb
    donald/don douglas/doug edward/ed/eddie/ted elizabeth/liz/beth/betsy frederick/fred gerald/gerry gregory/greg
    jacob/jake james/jim/jimmy jefferson/jeff jeffrey/jeff jennifer/jen/jenny jerrold/jerry jerome/jerry john/jon/johnny
    jonathan/jon/jonny joseph/joe/joey joshua/josh katherine/kathy/kate/katie kenneth/ken/kenny lawrence/larry
    margaret/maggie matthew/matt michael/mike/mick mitchell/mitch nicholas/nick/nicky pamela/pam patrick/pat
    peter/pete philip/phillip/phil raymond/ray rebecca/becky richard/rick/dick/rich robert/bob/rob/bobby/robbie
    ronald/ron rudolph/rudy samuel/sam stephen/steven/steve susan/sue theodore/ted thomas/tom/tommy timothy/tim
    william/bill/will/billy zachary/zach
""")
]
