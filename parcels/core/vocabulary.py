"""The words that offices build their columns' names from, by what they mean.

Plurals, words without their vowels, cut-off words and small misspellings need no entry.
"""

# A meaning, then its other spellings. A plus joins the meanings of a word that has several.
_WORDS = """
    parcel par parc pcl parcelle parcela perceel flurstuck grundstuck cadastral predio
    property prop ppty real realty re premise immeuble
    account acct acc accnt schedule sched folio
    pin apn ain upi bbl sbl strap tms tmk ssl uprn egrid pid pnum refcat referenciacatastral idu
    id identifier identification ident key kennzeichen
    id+reference ref reference
    number no nr num nbr numb nummer numero nb
    code cd cde
    description desc descr descrip dscr dsc label text txt
    name nm nom
    flag is has ind indicator yn was
    count cnt qty
    row record rec line index idx serial
    counter fid oid gid objectid rowid ogc order unnamed column globalid guid uuid
    sequence seq
    map plat sheet
    gis geo
    gis+pin gpin
    map+block+lot mbl mblu
    block blk
    lot plot
    borough boro
    section sec sect
    major
    minor
    suffix sfx suf cut ext qualifier sub
    unit apt apartment suite
    measure uom um
    parent predecessor master
    tieback tie
    group
    split
    longitude lon lng long longitud langengrad
    latitude lat latitud breitengrad
    x easting east rechtswert
    y northing north hochwert
    point center centre centroid coordinate coord coor cord pt pnt wgs grid dd degree deg inside
    shape geometry geom wkt wkb polygon poly
    address addr adr add adresse direccion adres indirizzo
    site situs physical phys phy
    location loc locn locat
    street str st road way strasse rue calle
    full complete completion completed compl cmplt comp
    neighborhood neighbourhood nbhd nbh nghbrhd neigh nbrhd ngh nhood nghbd hood nbd neighbor
    district dist suburb stadtteil ortsteil quartier barrio wijk buurt bezirk locality community
    zip zipcode postal postcode post plz
    town city township twp municipality muni mun commune gemeinde ort village
    ward
    region county council state tract census subdivision subdiv school precinct country province
    zone zoning
    class cls classification
    use purpose usage nutzung nutzungsart occupancy
    land+use luc lu
    use+code uc doruc pcc
    type typ kind tipo
    category cat
    model
    roll
    list
    tax
    taxable txbl
    fiscal fy
    year yr yy jahr annee ano anno jaar
    month mo mon mm mth
    day
    date dt dte datum fecha
    tax+year steuerjahr
    built blt build constructed construction const constr construccion costruzione erected
    year+built ayb yb yoc baujahr bouwjaar
    effective+year+built eyb
    actual act original orig
    building bldg bld bldng structure struct strc gebaude bati construida
    improvement imp impr improv improve imprv impv
    improved
    house woning home dwelling dwell dwel dwlg
    residential res resid residence resi
    card
    living liv lvg livable liveable habitable wohn woon interior
    finished fin heated heat htd conditioned
    living+area tla gla sfla
    gross+building+area gba
    floor flr
    main base primary
    above abg abv abvgrd
    grade
    gross gr grs
    net
    area size ar flache surface superficie oppervlakte space footage
    area+sqft sf sqf ft feet foot sqfoot
    area+sqm m2 qm metre meter
    square sq
    area+acre acreage ac acr
    area+hectare ha
    land lnd terrain boden terreno ground
    calculated calc computed approximate approx deeded stated reelle
    condition cond cnd zustand etat estado conservacion onderhoud
    condition+utility cdu
    overall general
    exterior exter
    percent pct perc pcnt prcnt percentage
    good gd
    depreciation depr dep deprec
    depreciated
    after
    replacement repl reproduction
    replacement+cost+new rcn
    depreciated+value rcnld
    cost
    new
    value val vl valu valuation wert waarde valeur valor
    assessed assess assessment assd asd asmt asmnt assmt assr assessor asses ass
    assessed+value av avalue
    appraised appraisal appr apr apprais
    market mkt mrkt fair just cash
    market+value jv mv fmv emv fcv tcv
    total tot ttl sum
    current closed cur curr present final certified cert latest last recent most ls
    proposed mailed board tentative local
    prior pri prv prev previous earlier old former py
    sale sal sold sell selling sl purchase transaction trans transfer xfer close closing
    sale resale mutation vente venta kauf verkauf conveyance
    price prc preis prix precio prezzo koopsom consideration consid
    sale+price sprice valeurfonciere saleamt
    sale+date sdate
    sale+year syear
    sale+month smonth
    amount amt paid
    currency usd eur gbp cad aud dollar
    deed document doc instrument instr inst instru reception
    excise
    legal
    recording recorded recd registry
    book bk liber volume vol
    page pg
    valid validity validation qualified qualification usable useable
    verified verification
    valid armslength arm
    length len leng
    quality qual qlty
    invalid unqualified disqualified disq nal nu unusable exclude excluded reject rejected outlier
    not non
    reason terms warning
    foreclosure foreclosed reo sheriff distressed distress bankruptcy
    family related relative gift
    multi multiple bulk
    vacant vac unimproved
    vacant+improved vi
    share proration prorate prorated
    rate factor
    filter
"""
# These speak of something else than any role: a part of the property, a person or a ratio.
_OTHER = """
    garage gar basement bsmt bsmnt attic porch deck patio pool shed barn carport outbuilding ob
    yard xf extra feature misc other roof wall kitchen bath bathroom bed bedroom
    room fireplace foundation fuel story stories upper lower second first half unfinished unf
    rem ren rmdl below style view frontage front depth width height perimeter slope parking
    effective eff remodel remod renovated renovation addition age permit inspection inspected
    exempt exemption homestead abatement bill due levy fee rent income mortgage loan personal
    agricultural ag farm forest timber water sewer commercial com office retail storage factory
    per ratio average avg mean median min max change diff increase log adjusted adj estimate
    estimated predicted listing asking ask offer bid low high owner buyer seller grantor
    grantee mail mailing agent edit edited update updated created modified entry source status
    distance footprint common special capped limited transitional functional economic
    obsolescence fixture equipment plan photo image url note comment remark mls
"""
# These say nothing.
_FILLERS = "of the at in on and or for de du la from to time as info data composite combined"
# What appraisal systems put before a name to say which of their tables it came from.
TABLE_TAGS = frozenset(("rem", "vns", "cns", "prc", "char", "meta", "xr"))
# Other words of two letters count only where they stand alone, as they turn up inside any word.
_PAIRS = "id no nr yr mo dt cd sf ft sq m2 qm ac av pg bk gr st of de ls lu py fy vl"
JOINING_PAIRS = frozenset(_PAIRS.split())


def _meanings() -> dict[str, frozenset[str]]:
    found: dict[str, frozenset[str]] = dict.fromkeys(_FILLERS.split(), frozenset())
    found |= {word: frozenset({"other"}) for word in _OTHER.split()}
    for line in _WORDS.strip().splitlines():
        head, *spellings = line.split()
        meanings = frozenset(head.split("+"))
        own = [head.removeprefix("area+")] if len(meanings - {"area"}) <= 1 else []
        found |= dict.fromkeys([*own, *spellings], meanings)
    return found


MEANINGS = _meanings()
