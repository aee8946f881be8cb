"""Every source that `auto` tries. Where several can cite a reason, the earlier one does."""

from nodelabel.sources.attributes import NearbyAttributes, OwnAttributes
from nodelabel.sources.class_centres import ClassCentres
from nodelabel.sources.class_sizes import ClassSizes
from nodelabel.sources.collective import Collective, LinkPattern
from nodelabel.sources.communities import Communities
from nodelabel.sources.contact_totals import ContactTotals
from nodelabel.sources.contacts import Contacts
from nodelabel.sources.forests import AttributeForest, ProfileForest
from nodelabel.sources.history import EarlierLabels, History
from nodelabel.sources.joint_view import JointView
from nodelabel.sources.profile import Profile
from nodelabel.sources.relations import ColumnsAlongPaths, LabelsAlongPaths
from nodelabel.sources.residuals import Residuals
from nodelabel.sources.shared_contacts import SharedContacts
from nodelabel.sources.source import Source
from nodelabel.sources.walks import Walks
from nodelabel.sources.word_ridge import WordRidge

SOURCES: tuple[Source, ...] = (
    LabelsAlongPaths(),
    ColumnsAlongPaths(),
    Contacts(),
    SharedContacts(),
    Walks(),
    Communities(),
    JointView(),
    Profile(),
    ProfileForest(),
    AttributeForest(),
    WordRidge(),
    OwnAttributes(),
    NearbyAttributes(),
    Residuals(),
    ContactTotals(),
    Collective(),
    LinkPattern(),
    ClassCentres(),
    History(),
    EarlierLabels(),
    ClassSizes(),
)
